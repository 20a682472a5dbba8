"""Measure predictions against labels, with intervals from a bootstrap over proteins.

examples:
  idrscan evaluate reference.fasta -m fast
  idrscan evaluate disorder_nox.fasta -m fast --track disprot
  idrscan evaluate reference.fasta peers/*.caid -m fast -m my_model.onnx --json
  idrscan evaluate reference.fasta disorder_scores.csv -m fast --plot curves.pdf

Differences are from the first model, or without -m from the first file.
"""

import argparse
import json

from idrscan.cli.options import (
    add_profile_arguments,
    add_runtime_arguments,
    add_structure_arguments,
    add_threads_argument,
    build_prediction_options,
    check_structure_inputs,
)
from idrscan.cli.output_options import add_force_argument
from idrscan.errors import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `idrscan evaluate` to `parser`."""
    parser.add_argument(
        "reference", metavar="REFERENCE", help="labelled FASTA: header, sequence, labels of 0, 1, -"
    )
    parser.add_argument(
        "predictions",
        nargs="*",
        metavar="PREDICTIONS",
        help="CAID files, or metapredict's CSV files",
    )
    parser.add_argument(
        "-m",
        "--model",
        action="append",
        default=[],
        help="a model to run; repeatable; default without files: fast",
    )
    parser.add_argument(
        "--track", metavar="NAME", help="the models' track; default: each model's first"
    )
    parser.add_argument(
        "--resamples",
        type=int,
        default=1000,
        metavar="N",
        help="bootstrap resamples; default: 1000",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="bootstrap seed; default: 0"
    )
    parser.add_argument(
        "--json", action="store_true", help="print every metric and interval as JSON"
    )
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="also draw ROC and precision-recall curves: .png, .svg or .pdf",
    )
    add_force_argument(parser)
    add_threads_argument(parser)
    add_runtime_arguments(parser)
    add_structure_arguments(parser)
    add_profile_arguments(parser)


def run(options: argparse.Namespace) -> int:
    """Print the metrics, save the curves if `options.plot` is set, and return the exit status."""
    from idrscan.evaluate.evaluation import evaluate_methods
    from idrscan.evaluate.result_table import format_results
    from idrscan.storage.protection import check_output
    from idrscan.storage.suffixes import IMAGE_SUFFIXES, resolve_format

    input_paths = [options.reference, *options.predictions, *options.model, options.profiles]
    check_output(None, input_paths)
    if options.plot:
        check_output(options.plot, input_paths, force=options.force)
        image_format = resolve_format(None, options.plot, IMAGE_SUFFIXES)
        with require_extra("plot"):
            from idrscan.view.curves import create_curves_figure
            from idrscan.view.figures import save_figure

    if options.use_structure:
        check_structure_inputs([], options.structures)
    tracks = (options.track,) if options.track else ()
    evaluation = evaluate_methods(
        options.reference,
        models=options.model,
        prediction_paths=options.predictions,
        prediction_options=build_prediction_options(options, tracks=tracks),
        resamples=options.resamples,
        seed=options.seed,
        threads=options.threads,
    )
    if options.json:
        print(json.dumps(evaluation.results, indent=2))
    else:
        print(format_results(evaluation.results))
    if options.plot:
        save_figure(create_curves_figure(evaluation.methods), options.plot, image_format)
    return 0
