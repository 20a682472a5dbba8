"""Command-line options shared by several commands, and the objects built from their values."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from idrscan.errors import UsageError

if TYPE_CHECKING:
    from idrscan.pipeline.predictor import PredictionOptions, Predictor
    from idrscan.profiles.sources import ProfileSource


def add_threads_argument(parser: argparse.ArgumentParser) -> None:
    """Add --threads to `parser`. Its value is passed to `resolve_thread_count`."""
    parser.add_argument(
        "--threads", type=int, metavar="N", help="default: the CPUs that the process may use"
    )


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    """Add -o/--output to `parser`, for a command that writes to standard output by default."""
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="default: standard output; .gz, .bz2, .xz and .zst are compressed",
    )


def add_runtime_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --device, --backbone and --float32 to `parser`."""
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="cuda needs onnxruntime-gpu"
    )
    group = parser.add_argument_group("the language model of `accurate`")
    group.add_argument(
        "--backbone", metavar="DIR", help="a directory with its files, instead of the download"
    )
    group.add_argument(
        "--float32", action="store_true", help="run it without quantisation, which is slower"
    )


def add_prediction_arguments(
    parser: argparse.ArgumentParser, *, several_models: bool = False, structures: bool = True
) -> None:
    """Add the options that `build_predictor` reads to `parser`.

    If `several_models` is true, -m is repeatable. If `structures` is false, --use-structure and
    --structures are omitted.
    """
    model_help = "a name from `idrscan models`, or a file; default: fast"
    if several_models:
        parser.add_argument(
            "-m", "--model", action="append", help=f"{model_help}; repeat it to overlay models"
        )
    else:
        parser.add_argument("-m", "--model", help=model_help)
    add_threads_argument(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    group = parser.add_argument_group("tracks and regions (the defaults are the model's)")
    group.add_argument(
        "--track",
        action="append",
        metavar="NAME",
        help="disorder, disprot, binding, linker, plddt, signal_peptide or transmembrane; "
        "repeatable",
    )
    group.add_argument(
        "--threshold", type=float, metavar="X", help="a region is a run of scores above this"
    )
    group.add_argument("--min-length", type=int, metavar="N", help="drop regions shorter than this")
    group.add_argument(
        "--max-gap", type=int, metavar="N", help="close gaps of up to this many residues"
    )
    if structures:
        add_structure_arguments(parser)
    else:
        parser.set_defaults(use_structure=False, structures=None)
    add_runtime_arguments(parser)
    add_profile_arguments(parser)


def build_predictor(model: str | None, options: argparse.Namespace, **settings: Any) -> "Predictor":
    """Build a `Predictor` for `model` from the command-line `options`.

    A `model` of None selects `DEFAULT_MODEL`. `settings` are additional keyword arguments for
    `PredictionOptions`.
    """
    from idrscan.models.model import DEFAULT_MODEL
    from idrscan.pipeline.predictor import Predictor

    if options.use_structure:
        check_structure_inputs(options.inputs, options.structures)
    prediction_options = build_prediction_options(
        options,
        model=DEFAULT_MODEL if model is None else model,
        tracks=tuple(options.track or ()),
        threshold=options.threshold,
        min_length=options.min_length,
        max_gap=options.max_gap,
        use_structure=options.use_structure,
        **settings,
    )
    return Predictor(prediction_options)


def build_prediction_options(options: argparse.Namespace, **settings: Any) -> "PredictionOptions":
    """Build `PredictionOptions` from the runtime, profile and --structures values in `options`.

    `settings` are additional keyword arguments for `PredictionOptions`.
    """
    from idrscan.pipeline.predictor import PredictionOptions

    return PredictionOptions(
        device=options.device,
        backbone=options.backbone,
        float32=options.float32,
        profiles=options.profiles,
        psiblast_db=options.psiblast_db,
        structures=options.structures,
        **settings,
    )


def add_structure_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --use-structure and --structures to `parser`."""
    group = parser.add_argument_group("a predicted structure as evidence of disorder")
    group.add_argument(
        "--use-structure",
        action="store_true",
        help="use the pLDDT and accessibility of the input, a PDB or mmCIF model",
    )
    group.add_argument(
        "--structures",
        metavar="DIR",
        help="use the models in this directory, found by accession or file name",
    )


def check_structure_inputs(inputs: Sequence[str], directory: str | None) -> None:
    """Raise `UsageError` if `directory` is None and none of `inputs` is a structure file."""
    from idrscan.io.readers.structure_names import is_structure_file

    if directory is None and not any(map(is_structure_file, inputs)):
        raise UsageError(
            "--use-structure needs a PDB or mmCIF file as input; for sequences, give "
            "--structures DIR"
        )


def add_profile_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --profiles and --psiblast-db, which `build_profile_source` reads, to `parser`."""
    group = parser.add_argument_group("profiles (PSSMs), for the papers' features")
    exclusive_group = group.add_mutually_exclusive_group()
    exclusive_group.add_argument(
        "--profiles",
        metavar="PATH",
        help="a directory of ID.pssm or ID.a3m files, a Parquet table, "
        "or blosum62 to use that matrix's rows",
    )
    exclusive_group.add_argument(
        "--psiblast-db", metavar="DB", help="run psiblast on this database; results are cached"
    )


def build_profile_source(options: argparse.Namespace) -> "ProfileSource | None":
    """Return the profile source that `options` selects, if any."""
    from idrscan.profiles.sources import create_profile_source

    return create_profile_source(options.profiles, options.psiblast_db)
