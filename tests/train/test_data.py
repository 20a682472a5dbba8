import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markers import needs_mmseqs
from samples import P53, UBIQUITIN

from idrscan import InputError, Protein
from idrscan.models.encoding import PackedResidues
from idrscan.protein import AMINO_ACIDS
from idrscan.train.data.augmentation import augment_example
from idrscan.train.data.batches import ProteinSampler
from idrscan.train.data.datasets import load_examples
from idrscan.train.data.examples import Example, Target
from idrscan.train.data.homology import find_homologues
from idrscan.train.data.splits import DataSplit, assign_groups, split_examples
from idrscan.train.data.subsampling import draw_fixed_sample
from idrscan.train.data.targets import compute_internal_disorder
from idrscan.train.heads import HeadLayout
from idrscan.train.recipe import (
    AugmentationConfig,
    DataSourceConfig,
    Recipe,
    SplitConfig,
    TrainingConfig,
)

COLUMNS = [
    "acc",
    "name",
    "disorder_content",
    "organism",
    "ncbi_taxon_id",
    "disprot_id",
    "region_id",
]
COLUMNS += ["start", "end", "term_namespace", "term", "term_name", "ec", "ec_name", "reference"]
COLUMNS += ["region_sequence", "confidence", "obsolete"]
OMITTED_COLUMNS = {
    18: [],
    17: ["disorder_content"],
    15: ["disorder_content", "term_name", "ec_name"],
}
SEQUENCES = {"DP1": P53[:12], "DP2": UBIQUITIN[:6]}
# Synthetic annotations: entry, start, end, term, term name, evidence, obsolete.
REGIONS = [
    ("DP1", 1, 3, "IDPO:00076", "disorder", "ECO:0006165", ""),
    ("DP1", 3, 4, "IDPO:00077", "molten globule", "ECO:0006165", ""),
    ("DP1", 6, 7, "IDPO:00056", "order to disorder", "ECO:0006165", ""),
    ("DP1", 8, 9, "IDPO:00076", "disorder", "ECO:0006165", "true"),
    ("DP1", 11, 12, "IDPO:00076", "disorder", "ECO:0006220", ""),
    ("DP2", 1, 2, "IDPO:00076", "disorder", "ECO:0006220", ""),
    ("DP2", 2, 3, "IDPO:00502", "flexible linker/spacer", "ECO:0006220", ""),
    ("DP2", 4, 6, "GO:0005515", "Protein Binding", "ECO:0006165", ""),
    ("DP2", 1, 1, "GO:0044183", "protein folding chaperone", "ECO:0006165", ""),
]


def write_download(layout):
    Path("sequences.fasta").write_text(
        "".join(f">sp|A{key}|X\n{text}\n" for key, text in SEQUENCES.items())
    )
    keys = "disprot_id", "start", "end", "term", "term_name", "ec", "obsolete"
    rows = [dict(zip(keys, region, strict=True)) for region in REGIONS]
    for row in rows:
        residues = SEQUENCES[row["disprot_id"]][row["start"] - 1 : row["end"]]
        row |= {
            "acc": "A" + row["disprot_id"],
            "ec_id": row["ec"],
            "term_id": row["term"],
            "region_sequence": residues,
        }
    if layout == "json":
        entries = [
            {
                "disprot_id": key,
                "sequence": text,
                "regions": [row for row in rows if row["disprot_id"] == key],
            }
            for key, text in SEQUENCES.items()
        ]
        Path("download.json").write_text(json.dumps({"data": entries, "size": 2}))
        return "download.json"
    columns = [name for name in COLUMNS if name not in OMITTED_COLUMNS[layout]]
    lines = [columns, *([str(row.get(name, "")) for name in columns] for row in rows)]
    Path("download.tsv").write_text("".join("\t".join(line) + "\r\n" for line in lines))
    return "download.tsv"


@pytest.mark.parametrize("layout", [18, 17, 15, "json"])
def test_binding_and_linker_labels(layout):
    path = write_download(layout)
    assert load_label_strings(DataSourceConfig(path, "linker", "sequences.fasta")) == ["011000"]
    if layout == 15:
        with pytest.raises(InputError, match="term_name"):
            load_label_strings(DataSourceConfig(path, "binding", "sequences.fasta"))
    else:
        assert load_label_strings(DataSourceConfig(path, "binding", "sequences.fasta")) == [
            "000111"
        ]


def load_label_strings(source):
    return [
        "".join("-" if np.isnan(value) else f"{value:.0f}" for value in target.values)
        for example in load_examples([source], Path())
        for target in example.targets.values()
    ]


@pytest.mark.parametrize("layout", [*OMITTED_COLUMNS, "json"])
def test_each_disprot_layout_gives_the_same_labels(layout):
    path = write_download(layout)
    assert load_label_strings(DataSourceConfig(path, sequences="sequences.fasta")) == [
        "111100000000"
    ]
    assert load_label_strings(DataSourceConfig(path, "disorder", sequences="sequences.fasta")) == [
        "1111------11",
        "11----",
    ]


def test_sequences_of_another_release_are_rejected():
    path = write_download(17)
    Path("sequences.fasta").write_text(f">DP1\n{P53[1:]}\n")
    with pytest.raises(InputError, match="region 1-3 of 'DP1' does not match"):
        load_label_strings(DataSourceConfig(path, sequences="sequences.fasta"))


def test_values_are_mapped_to_targets_and_merged_by_sequence():
    Path("a.jsonl").write_text(
        json.dumps({"id": "a", "sequence": "MKVL", "z": [0, None, 8, 20], "dssp": "--HH"})
    )
    sources = [
        DataSourceConfig("a.jsonl", "nmr", field="z", ramp=[13, 3], repeat=2),
        DataSourceConfig("a.jsonl", "coil", field="dssp", symbols="-", smooth=3),
    ]
    (example,) = load_examples(sources, Path())
    np.testing.assert_allclose(example.targets["nmr"].values, [1, np.nan, 0.5, 0])
    np.testing.assert_allclose(example.targets["coil"].values, [1, 2 / 3, 1 / 3, 0])
    assert example.repeat == 2
    with pytest.raises(InputError, match="outside 0 to 1"):
        load_examples([DataSourceConfig("a.jsonl", field="z")], Path())


def generate_sequence(generator, length):
    return "".join(generator.choices(AMINO_ACIDS, k=length))


def mutate_sequence(generator, sequence, rate):
    return "".join(
        generator.choice(AMINO_ACIDS) if generator.random() < rate else letter
        for letter in sequence
    )


@needs_mmseqs
def test_homologues_cover_half_of_either_sequence():
    generator = random.Random(3)
    excluded, flank = generate_sequence(generator, 300), generate_sequence(generator, 700)
    homologues = [
        mutate_sequence(generator, excluded, 0.5),
        excluded[100:180],
        flank + excluded,
        "MKVLW",
    ]
    others = [generate_sequence(generator, 300), excluded[:60] + flank]
    assert find_homologues([*homologues, *others], [excluded, "MKVLW"], threads=2) == {0, 1, 2, 3}


@needs_mmseqs
def test_split_keeps_each_family_in_one_partition():
    generator = random.Random(4)
    labels = np.arange(200, dtype=np.float32) % 2
    examples = []
    for family in range(10):
        ancestor = generate_sequence(generator, 200)
        for _ in range(3):
            protein = Protein(str(family), mutate_sequence(generator, ancestor, 0.15))
            examples.append(Example(protein, {"disorder": Target(labels, 1, labels)}))
    config = SplitConfig(validation=0.3)
    layout = HeadLayout.from_recipe(Recipe([DataSourceConfig("data.fasta")]))
    split = split_examples(examples, assign_groups(examples, config, 2), layout, config)
    assert len(split.training) == 21
    assert len(split.validation) == 9
    training_families = {example.protein.id for example in split.training}
    assert training_families.isdisjoint(example.protein.id for example in split.validation)


def test_interval_table_gives_labels():
    Path("sequences.fasta").write_text(f">a\n{P53[:8]}\n")
    Path("regions.csv").write_text("id,start,end\na,2,4\n")
    source = DataSourceConfig("regions.csv", sequences="sequences.fasta")
    assert load_label_strings(source) == ["01110000"]


def test_weak_labels_fill_only_unknown_residues_and_are_not_validated():
    Path("strong.fasta").write_text(">a\nMKVLW\n1---0\n")
    Path("membrane.fasta").write_text(">a\nMKVLW\n11001\n>b\nMKVLWE\n000000\n")
    weak = {"ramp": [1, 0], "only_values": [0], "fill": True, "validate": False}
    sources = [
        DataSourceConfig("strong.fasta", weight=2),
        DataSourceConfig("membrane.fasta", weight=0.5, **weak),
        DataSourceConfig("membrane.fasta", "transmembrane", negative_repeat=0.25),
    ]
    positive, negative = load_examples(sources, Path())
    target = positive.targets["disorder"]
    np.testing.assert_array_equal(target.values, [1, 0, np.nan, np.nan, 0])
    np.testing.assert_array_equal(target.expand_weights(), [2, 0.5, 0, 0, 2])
    np.testing.assert_array_equal(target.reference, [1, np.nan, np.nan, np.nan, 0])
    assert positive.repeat == 1
    assert negative.repeat == 0.25


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 90)), min_size=1, max_size=5))
def test_internal_disorder_matches_its_definition(runs):
    disorder = np.concatenate([np.full(length, value, np.float32) for value, length in runs])
    indices = range(len(disorder))
    evidence = []
    for index in indices:
        order = 1 - disorder[max(0, index - 20) : index + 21].mean()
        evidence.append(np.clip((order - 0.55) / 0.25, 0, 1))
    expected = []
    for index in indices:
        left = max(evidence[max(0, index - 110) : max(0, index - 24)], default=0)
        right = max(evidence[index + 25 : index + 111], default=0)
        expected.append(disorder[max(0, index - 2) : index + 3].mean() * min(left, right))
    np.testing.assert_allclose(compute_internal_disorder(disorder), expected, atol=1e-5)


@given(st.integers(0, 2**32))
def test_augmentation_keeps_labels_on_their_residues(seed):
    is_proline = np.array([letter == "P" for letter in P53], np.float32)
    targets = {"proline": Target(is_proline, 2), "linker": Target(is_proline, 1)}
    config = AugmentationConfig(
        tag_fraction=1,
        tag_targets={"disorder": 0.9},
        crop_fraction=1,
        crop_target="proline",
        full_length_targets=["linker"],
    )
    example = Example(Protein("p53", P53), targets)
    augmented = augment_example(example, config, np.random.default_rng(seed))
    letters = np.array(list(augmented.protein.sequence))
    is_tag = augmented.targets["disorder"].values == np.float32(0.9)
    assert is_tag[0] != is_tag[-1]
    prolines = augmented.targets["proline"]
    np.testing.assert_array_equal(prolines.values[~is_tag], letters[~is_tag] == "P")
    np.testing.assert_array_equal(prolines.expand_weights(), 2 * ~is_tag)
    natural_sequence = "".join(letters[~is_tag])
    assert natural_sequence in P53
    if natural_sequence != P53:
        assert natural_sequence[0] == natural_sequence[-1] == "P"
        assert "linker" not in augmented.targets


@given(st.integers(0, 2**32))
def test_fragment_keeps_the_labels_that_it_has_in_its_protein(seed):
    positions = np.linspace(0, 1, len(P53), dtype=np.float32)
    targets = {"position": Target(positions, positions + 1), "linker": Target(positions, 1)}
    example = Example(Protein("p53", P53), targets)
    config = AugmentationConfig(fragment_fraction=1, full_length_targets=["linker"])
    fragment = augment_example(example, config, np.random.default_rng(seed))
    start = P53.index(fragment.protein.sequence)
    expected = positions[start : start + len(fragment.protein.sequence)]
    assert len(expected) >= 10
    assert list(fragment.targets) == ["position"]
    np.testing.assert_array_equal(fragment.targets["position"].values, expected)
    np.testing.assert_array_equal(fragment.targets["position"].weight, expected + 1)

    config = AugmentationConfig(fragment_fraction=1, uncropped_targets=["linker"])
    assert augment_example(example, config, np.random.default_rng(seed)) is example


def test_constructs_and_secreted_proteins_get_no_tag():
    protein = Protein("ubiquitin", UBIQUITIN)
    signal_peptide = Target((np.arange(len(UBIQUITIN)) < 20).astype(np.float32), 1)
    config = AugmentationConfig(tag_fraction=1)
    for example in (
        Example(protein, is_construct=True),
        Example(protein, {"signal_peptide": signal_peptide}),
    ):
        assert augment_example(example, config, np.random.default_rng(0)).protein == protein


def test_fixed_sample_follows_repeat_and_ignores_the_other_examples():
    generator = random.Random(1)
    labels = np.zeros(30, np.float32)
    examples = []
    for index in range(400):
        protein = Protein(str(index), generate_sequence(generator, 30))
        examples.append(Example(protein, {"disorder": Target(labels, 1, labels)}, repeat=0.25))
    recipe = Recipe(
        [DataSourceConfig("data.fasta")],
        training=TrainingConfig(fixed_sample=True),
        augmentation=AugmentationConfig(1),
    )
    training, validation = draw_fixed_sample(DataSplit(examples[:200], examples[200:]), recipe)
    assert 30 < len(training) < 70
    assert 30 < len(validation) < 70
    assert {example.repeat for example in training} == {1}
    assert min(len(example.protein.sequence) for example in training) > 30
    assert {len(example.protein.sequence) for example in validation} == {30}
    subset, _ = draw_fixed_sample(DataSplit(examples[100:200], examples[200:]), recipe)
    expected = [example.protein for example in training if int(example.protein.id) >= 100]
    assert [example.protein for example in subset] == expected


@given(st.integers(0, 2**32))
def test_consistency_pairs_are_the_same_residues_and_copies_have_no_labels(seed):
    generator = random.Random(seed)
    examples = []
    for length in (30, 1, 75, 40, 16, 52):
        target = Target(np.ones(length, np.float32), 1)
        examples.append(Example(Protein("p", generate_sequence(generator, length)), {"a": target}))
    recipe = Recipe(
        [DataSourceConfig("data.fasta")],
        training=TrainingConfig(hide_residues=0, shift_consistency=1),
        augmentation=AugmentationConfig(tag_fraction=0.7, extra_tags=["YPYDVPDYA"]),
    )
    encoding = PackedResidues(cell=16)
    encoded_proteins = []

    class RecordingEncoding(PackedResidues):
        def encode(self, proteins, left_padding=1):
            encoded_proteins.extend(proteins)
            return encoding.encode(proteins, left_padding)

    sampler = ProteinSampler(examples, ["a"], RecordingEncoding(cell=16), recipe)
    batch = sampler.build_batch(np.arange(6), np.random.default_rng(seed))
    codes = batch.inputs["codes"].ravel()
    # Pairing overwrites the copies' codes, so a misaligned pair would change their sequences.
    sequences = [protein.sequence for protein in encoded_proteins]
    assert "".join(AMINO_ACIDS[code] for code in codes[codes < 20]).startswith("".join(sequences))
    assert batch.paired_rows.shape == (2, len(sequences[0]) + len(sequences[1]))
    assert batch.weights.sum() == 214
    assert not batch.weights[batch.paired_rows[1]].any()
