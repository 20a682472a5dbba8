"""Rebuild the tables and the figure of docs/papers.md. A rerun reuses completed folds."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

import paper_figures
from markdown import DOCS_DIRECTORY, format_table, publish_table
from options import REPOSITORY_ROOT, create_parser
from paper_study import HELD_OUT, FoldResults, Overrides, Study

METRIC_TITLES = {
    "sensitivity": "Sens",
    "specificity": "Spec",
    "bacc": "BACC",
    "sw": "Sw",
    "mcc": "MCC",
    "auc": "AUC",
}
VGG19_METRICS = ("sensitivity", "specificity", "bacc", "mcc")
CNN_METRICS = ("sensitivity", "specificity", "sw", "mcc")
# Student's t for a 95% interval from ten folds.
T_CRITICAL_VALUE = 2.262
NOVEL_FEATURES = ["persistent_entropy", "pcaa2", "pcaa3"]
COMMON_VARIATIONS: dict[str, Overrides] = {
    "Without profiles": {"profiles": ""},
    "Threshold by MCC": {"validation.metric": "mcc"},
    "Folds by cluster": {"split.by": "cluster"},
}
MLP_VARIATIONS = {
    **{f"Without `{name}`": {"network.without": [name]} for name in NOVEL_FEATURES},
    "Without all three": {"network.without": NOVEL_FEATURES},
    **COMMON_VARIATIONS,
    "Six times the training": {"training.epochs": 6},
}
CNN_VARIATIONS = {**COMMON_VARIATIONS, "Four times the training": {"training.epochs": 8}}
ONE_ADAM_EPOCH = {"training.optimizer": "adam", "training.schedule": "decay", "training.epochs": 1}
SEED_COUNT = 5


def format_mean(folds: FoldResults, metric: str) -> str:
    """Format the mean and the standard deviation of `metric` over `folds`."""
    values = [fold[metric] for fold in folds]
    return f"{fmean(values):.3f} ± {stdev(values):.3f}"


def format_change(folds: FoldResults, baseline: FoldResults, metric: str) -> str:
    """Format the mean paired difference in `metric`, `folds` minus `baseline`, and its 95% CI."""
    if folds == baseline:
        return ""
    differences = []
    for fold, baseline_fold in zip(folds, baseline, strict=True):
        differences.append(fold[metric] - baseline_fold[metric])
    margin = T_CRITICAL_VALUE * stdev(differences) / len(differences) ** 0.5
    return f"{fmean(differences):+.3f} ± {margin:.3f}"


def format_comparison_table(
    results: Sequence[tuple[str, FoldResults, Sequence[float]]],
    metrics: Sequence[str],
    baseline: FoldResults,
) -> str:
    """Format `results`, tuples of label, folds and published values of `metrics`, as a table.

    The last column is the change in MCC from `baseline`.
    """
    rows = []
    for label, folds, paper_values in results:
        row = [label]
        for metric, paper_value in zip(metrics, paper_values, strict=True):
            row.append(f"{format_mean(folds, metric)} ({paper_value:.3f})")
        rows.append([*row, format_change(folds, baseline, "mcc")])
    titles = [f"{METRIC_TITLES[metric]} (paper)" for metric in metrics]
    return format_table(["", *titles, "Change in MCC"], rows)


def format_vgg19_table(results: Mapping[str, FoldResults], paper_values: Sequence[float]) -> str:
    """Format a row of `paper_values` and a row of `VGG19_METRICS` and AUC for each of `results`."""
    metrics = (*VGG19_METRICS, "auc")
    rows = [["The paper", *(f"{value:.3f}" for value in paper_values), ""]]
    for label, folds in results.items():
        rows.append([label, *(format_mean(folds, metric) for metric in metrics)])
    return format_table(["", *(METRIC_TITLES[metric] for metric in metrics)], rows)


def build_split_table(
    recipe_name: str, metrics: Sequence[str], paper_values: Sequence[float], study: Study
) -> str:
    """Compare `paper_values`, from one test split, with `metrics` over repeated random splits."""
    folds = study.cross_validate_shuffles(recipe_name)
    rows = []
    for metric, paper_value in zip(metrics, paper_values, strict=True):
        values = [fold[metric] for fold in folds]
        reached_count = sum(value >= paper_value for value in values)
        rows.append(
            [
                METRIC_TITLES[metric],
                f"{paper_value:.4f}",
                format_mean(folds, metric),
                f"{min(values):.3f} to {max(values):.3f}",
                f"{reached_count} of {len(values)}",
            ]
        )
    return format_table(["", "Paper", "Ours", "Our range", "Splits that reach the paper's"], rows)


def build_variation_table(
    recipe_name: str, variations: Mapping[str, Overrides], study: Study
) -> str:
    baseline = study.cross_validate(recipe_name, {})
    rows = [["The recipe", format_mean(baseline, "auc"), "", format_mean(baseline, "mcc"), ""]]
    for label, overrides in variations.items():
        folds = study.cross_validate(recipe_name, overrides)
        # Folds split by cluster contain other proteins, so they cannot be paired with `baseline`.
        is_paired = "split.by" not in overrides
        row = [label]
        for metric in ("auc", "mcc"):
            row.append(format_mean(folds, metric))
            row.append(format_change(folds, baseline, metric) if is_paired else "")
        rows.append(row)
    return format_table(["", "AUC", "Change", "MCC", "Change"], rows)


def build_window_table(study: Study) -> str:
    """Reproduce Table 1 of the VGG19 paper, and update docs/images/windows.png."""
    grid = "network.window=" + ",".join(map(str, paper_figures.VGG19_WINDOWS))
    study.run_command("sweep", "mlp", "--grid", grid, "-o", study.work_directory)
    if not study.dry_run:
        shutil.copy(study.work_directory / "sweep.png", DOCS_DIRECTORY / "images/windows.png")
    results = []
    for window_size, paper_values in paper_figures.VGG19_WINDOWS.items():
        folds = study.cross_validate("mlp", {"network.window": window_size})
        results.append((f"Window {window_size}", folds, paper_values))
    return format_comparison_table(results, VGG19_METRICS, study.cross_validate("mlp", {}))


def build_leakage_table(study: Study) -> str:
    """Compare metrics on held-out proteins with metrics on a set that includes training data.

    The latter approximates a split by residue, since adjacent residues have similar features.
    """
    all_proteins_path = study.data_directory / "papers/disprot1616.fasta.gz"
    options = ["--test", all_proteins_path, "--fold", 1, "--fold", 2, "--fold", 3]
    wide_network = {"training.epochs": 4, "training.keep": "last", "network.hidden": [256, 128]}
    variations = {"The recipe": {}, "Wider, four times the training": wide_network}
    tests = {"unseen proteins": HELD_OUT, "all proteins, 81% of them seen": all_proteins_path.name}
    results = {}
    for label, overrides in variations.items():
        for test_label, test_name in tests.items():
            folds = study.cross_validate("mlp", overrides, *options, test_name=test_name)
            results[f"{label}, on {test_label}"] = folds
    folds = study.cross_validate("mlp", {"data.0.path": "papers/disprot803.fasta.gz"})
    results["The recipe, trained and tested on DisProt803"] = folds
    return format_vgg19_table(results, paper_figures.VGG19_WINDOWS[33])


def build_mxd494_table(study: Study) -> str:
    results = {}
    for input_label, overrides in (("profiles", {}), ("sequence alone", {"profiles": ""})):
        results[f"All of DIS1616, {input_label}"] = study.evaluate_on_mxd494(overrides)
        folds = study.evaluate_on_mxd494(overrides, "--exclude", study.mxd494_path)
        results[f"Without homologues, {input_label}"] = folds
    folds = study.evaluate_on_mxd494({"validation.metric": "mcc"})
    results["All of DIS1616, profiles, threshold by MCC"] = folds
    return format_vgg19_table(results, paper_figures.VGG19_MXD494)


def build_full_network_table(study: Study) -> str:
    """Compare one epoch of the full VGG19 network with the small network, on the first fold."""
    metrics = (*VGG19_METRICS, "auc")
    (full,) = study.cross_validate("vgg19", ONE_ADAM_EPOCH, "--fold", 1)
    values = [f"{full[metric]:.3f}" for metric in metrics]
    rows = [["The full network", f"{full['residues_seen']:,}", *values]]
    variations = {"The small network": {}, "The same, one epoch": {"training.epoch_residues": 0}}
    for label, overrides in variations.items():
        runs = []
        for seed in range(SEED_COUNT):
            runs += study.cross_validate("mlp", {**overrides, "seed": seed}, "--fold", 1)
        means = [format_mean(runs, metric) for metric in metrics]
        rows.append([label, f"{runs[0]['residues_seen']:,}", *means])
    titles = [METRIC_TITLES[metric] for metric in metrics]
    return format_table([f"On {full['proteins']} proteins", "Residues seen", *titles], rows)


def build_cnn_table(table_number: int, study: Study) -> str:
    results = []
    for label, overrides, paper_values in paper_figures.CNN_TABLES[table_number]:
        results.append((label, study.cross_validate("window-cnn", overrides), paper_values))
    _, preferred_folds, _ = results[0]
    return format_comparison_table(results, CNN_METRICS, preferred_folds)


TABLE_BUILDERS: dict[str, Callable[[Study], str]] = {
    "vgg19-1": build_window_table,
    "vgg19-2": partial(build_split_table, "mlp", VGG19_METRICS, paper_figures.VGG19_TEST),
    "vgg19-4": build_mxd494_table,
    "vgg19-variations": partial(build_variation_table, "mlp", MLP_VARIATIONS),
    "vgg19-causes": build_leakage_table,
    "vgg19-full": build_full_network_table,
    **{f"cnn-{number}": partial(build_cnn_table, number) for number in paper_figures.CNN_TABLES},
    "cnn-9": partial(build_split_table, "window-cnn", CNN_METRICS, paper_figures.CNN_TEST),
    "cnn-variations": partial(build_variation_table, "window-cnn", CNN_VARIATIONS),
}


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument(
        "--work",
        type=Path,
        default=REPOSITORY_ROOT / "build/papers",
        help="the directory for finished folds; default: build/papers",
    )
    parser.add_argument(
        "--tables",
        nargs="+",
        choices=TABLE_BUILDERS,
        default=[name for name in TABLE_BUILDERS if name != "vgg19-full"],
        help="default: all but vgg19-full, which takes hours",
    )
    parser.add_argument(
        "--psiblast-db",
        type=Path,
        help="for MXD494's profiles; default: built from the data directory",
    )
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    study = Study(
        data_directory=options.data,
        work_directory=options.work,
        psiblast_database=options.psiblast_db,
        thread_count=options.threads,
        dry_run=options.dry_run,
    )
    for marker in options.tables:
        start_time = time.perf_counter()
        table = TABLE_BUILDERS[marker](study)
        publish_table("papers.md", marker, table, dry_run=options.dry_run)
        print(f"{marker} took {(time.perf_counter() - start_time) / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main()
