"""The options that `train`, `cross-validate` and `sweep` share."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idrscan.cli.options import add_profile_arguments, add_threads_argument
from idrscan.errors import UsageError

if TYPE_CHECKING:
    from idrscan.train.context import TrainingContext
    from idrscan.train.folds import CrossValidationConfig

_SETTINGS_BY_OPTION = {
    "network": "network.name",
    "epochs": "training.epochs",
    "seed": "seed",
    "split": "split.by",
}


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    """Add to `parser` the options of `build_recipe_settings` and `build_training_context`."""
    parser.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="labelled FASTA, a table of `id start end`, or a DisProt download (.tsv or .json)",
    )
    parser.add_argument(
        "--recipe", metavar="TOML", help="settings and data; the options below override it"
    )
    parser.add_argument(
        "--data-dir",
        default=".",
        metavar="DIR",
        help="the base of the recipe's paths; default: the current directory",
    )
    parser.add_argument(
        "--sequences", metavar="FASTA", help="the whole sequences for a table of regions"
    )
    parser.add_argument(
        "--track",
        metavar="NAME",
        help="what DATA labels; default: disorder, or disprot for a table or JSON",
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="FASTA",
        help="remove these proteins' homologues; repeatable",
    )
    parser.add_argument(
        "--network",
        metavar="NAME",
        help="unet (the default), quantised-unet, esm, window-cnn, vgg19 or mlp",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="default: 20")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    parser.add_argument(
        "--split",
        choices=["cluster", "protein"],
        help="how validation proteins are held out; default: cluster",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any setting, such as training.batch_size=4096",
    )
    add_threads_argument(parser)
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], help="default: a GPU where there is one"
    )
    add_profile_arguments(parser)


def add_fold_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `build_cross_validation_config` reads to `parser`."""
    group = parser.add_argument_group("folds")
    group.add_argument("--folds", type=int, default=10, metavar="K", help="default: 10")
    group.add_argument(
        "--fold",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="run only this fold; repeatable",
    )
    group.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="FASTA",
        help="test each fold's model on this too; repeatable",
    )
    profiles = group.add_mutually_exclusive_group()
    profiles.add_argument(
        "--test-profiles", default="", metavar="PATH", help="for --test; default: as for training"
    )
    profiles.add_argument(
        "--test-psiblast-db", default="", metavar="DB", help="a PSI-BLAST database for --test"
    )


def build_cross_validation_config(
    options: argparse.Namespace, results_directory: Path | None
) -> "CrossValidationConfig":
    """Build a `CrossValidationConfig` from `options` and `results_directory`."""
    from idrscan.train.folds import CrossValidationConfig

    return CrossValidationConfig(
        fold_count=options.folds,
        selected_folds=options.fold,
        test_paths=options.test,
        test_profiles=options.test_profiles,
        test_psiblast_db=options.test_psiblast_db,
        results_directory=results_directory,
    )


def build_training_context(options: argparse.Namespace) -> "TrainingContext":
    """Return the data directory, thread count and device that `options` select."""
    from idrscan.pipeline.stream import resolve_thread_count
    from idrscan.train.context import TrainingContext

    return TrainingContext(
        data_directory=Path(options.data_dir),
        threads=resolve_thread_count(options.threads),
        device=options.device,
    )


def build_recipe_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the settings of `options.recipe`, overridden by the other options."""
    from idrscan.train.settings import apply_overrides, load_settings, parse_value

    settings = load_settings(options.recipe) if options.recipe else {}
    _apply_path_options(settings, options)
    overrides = {}
    for option_name, key in _SETTINGS_BY_OPTION.items():
        if getattr(options, option_name) is not None:
            overrides[key] = getattr(options, option_name)
    for assignment in options.set:
        key, value = split_assignment(assignment)
        overrides[key] = parse_value(value)
    return apply_overrides(settings, overrides)


def _apply_path_options(settings: dict[str, Any], options: argparse.Namespace) -> None:
    """Store the data, exclusion and profile paths of `options` in `settings`, in place."""
    from idrscan.profiles.sources import BLOSUM62_SOURCE

    def resolve_path(path: str | None) -> str:
        # Options are relative to the current directory, and a recipe's paths to --data-dir.
        if not path or Path(options.data_dir) == Path():
            return path or ""
        return os.path.abspath(path)

    if options.data:
        shared = {"track": options.track or "", "sequences": resolve_path(options.sequences)}
        settings["data"] = [{"path": resolve_path(path), **shared} for path in options.data]
        # These keys refer to the tracks of the recipe's data sources, which `options.data`
        # replaces.
        for key in ("tracks", "blend", "augmentation", "distillation"):
            settings.pop(key, None)
        for key in ("rules", "structures"):
            settings.get("validation", {}).pop(key, None)
    elif options.track or options.sequences:
        raise UsageError("--track and --sequences describe DATA files, and none is given")
    settings.setdefault("data", [])
    if options.exclude:
        settings["exclude"] = [*settings.get("exclude", []), *map(resolve_path, options.exclude)]
    if options.profiles or options.psiblast_db:
        is_builtin = options.profiles == BLOSUM62_SOURCE
        settings["profiles"] = options.profiles if is_builtin else resolve_path(options.profiles)
        database = options.psiblast_db or ""
        settings["psiblast_db"] = resolve_path(database) if os.path.dirname(database) else database


def split_assignment(text: str) -> tuple[str, str]:
    """Return the key and the value in `text`, or raise `UsageError` if it is not KEY=VALUE."""
    key, separator, value = text.partition("=")
    if not separator:
        raise UsageError(f"expected KEY=VALUE, got {text!r}")
    return key.strip(), value.strip()
