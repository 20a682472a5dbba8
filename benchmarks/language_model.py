"""Compare the process wall time of `accurate` with that of its backbone in `transformers`."""

import argparse
import sys
import tempfile
from pathlib import Path

from inputs import ONE_PROTEIN, TITIN, read_proteome, write_fasta, write_input
from markdown import format_table, publish_table
from measure import IDRSCAN, Command, measure_interleaved
from options import (
    add_repeats_argument,
    add_selection_argument,
    create_parser,
    require_installed_wheel,
    select_items,
)

import idrscan

# The baseline runs in float32, with one protein per call and no prediction head. ESM-2 was trained
# on up to 1,022 residues, so longer proteins are split.
TRANSFORMERS_SCRIPT = """
import sys, torch
from transformers import AutoModel, AutoTokenizer
backbone, input_path, device = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(backbone)
model = AutoModel.from_pretrained(backbone).eval().to(device)
with torch.inference_mode():
    for sequence in open(input_path).read().split()[1::2]:
        for start in range(0, len(sequence), 1022):
            tokens = tokenizer(sequence[start : start + 1022], return_tensors="pt")
            model(**tokens.to(device)).last_hidden_state.cpu()
"""


def build_commands(options: argparse.Namespace, directory: Path) -> dict[str, dict[str, Command]]:
    """Write the inputs to `directory`, and return the commands by input and program."""
    yeast = list(read_proteome(options.data, "yeast"))
    sample = yeast[:: len(yeast) // options.proteins][: options.proteins]
    sample_name = f"{len(sample)} yeast proteins, {sum(map(len, sample)):,} residues"
    input_paths = {sample_name: write_fasta(directory / "sample.fasta", sample)}
    for name in (ONE_PROTEIN, TITIN):
        input_paths[name] = write_input(name, options.data, directory)

    predict = [IDRSCAN, "predict", "-m", options.model, "--device", options.device]
    predict += ["-o", directory / "output.caid"]
    commands = {name: {"idrscan": [*predict, path]} for name, path in input_paths.items()}
    backbone = idrscan.load_model(options.model).card.input["backbone"]
    arguments = [backbone, input_paths[sample_name], options.device]
    commands[sample_name]["transformers"] = [sys.executable, "-c", TRANSFORMERS_SCRIPT, *arguments]
    return commands


def main() -> None:
    parser = create_parser(__doc__)
    add_repeats_argument(parser)
    add_selection_argument(parser, "inputs")
    parser.add_argument("--model", default="accurate", help="a name or a file; default: accurate")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--proteins", type=int, default=200, help="yeast sample size; default: 200")
    options = parser.parse_args()
    require_installed_wheel(options)
    rows = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        commands_by_input = build_commands(options, Path(temporary_directory))
        for input_name, commands in select_items(commands_by_input, options.inputs).items():
            results = measure_interleaved(commands, options.repeats)
            for program, (seconds, peak_megabytes, _) in results.items():
                speedup = ""
                if "transformers" in results:
                    speedup = f"{results['transformers'].seconds / seconds:.1f}"
                cells = [f"{seconds:.1f}", f"{peak_megabytes:.0f}", speedup]
                rows.append([input_name, program, options.device, *cells])
    header = ["Input", "Program", "Device", "Seconds", "Peak MB", "Times as fast"]
    table = format_table(header, rows)
    publish_table(
        "benchmarks.md", "language-model", table, dry_run=options.dry_run, key_column_count=3
    )


if __name__ == "__main__":
    main()
