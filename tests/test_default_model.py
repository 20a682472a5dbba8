"""Tests of the default model on well-characterised proteins."""

import pytest
from samples import UBIQUITIN

import idrscan

ALPHA_SYNUCLEIN = (
    "MDVFMKGLSKAKEGVVAAAEKTKQGVAEAAGKTKEGVLYVGSKTKEGVVHGVATVAEKTKEQVTNVGGAVVTGVTAVAQKTVEGAGSIAA"
    "ATGFVKKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"
)
HIS_TAGS = ["MHHHHHH", "MGSSHHHHHHSSGLVPRGSH"]
SMALL_DOMAINS = {
    "ubiquitin": UBIQUITIN,
    "protein G B1": "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE",
    "spectrin SH3": "MDETGKELVLALYDYQEKSPREVTMKKGDILTLLNSTNKDWWKVEVNDRQGFVPAAYVKKLD",
}


@pytest.mark.parametrize("name", SMALL_DOMAINS)
def test_small_domain_is_folded(name):
    prediction = idrscan.predict(SMALL_DOMAINS[name])
    assert prediction.regions == []
    assert prediction.scores["disorder"].mean() < 0.5


@pytest.mark.parametrize("tag", HIS_TAGS)
def test_his_tag_does_not_lower_the_disorder_of_alpha_synuclein(tag):
    untagged_scores = idrscan.predict(ALPHA_SYNUCLEIN).scores["disorder"]
    tagged = idrscan.predict(tag + ALPHA_SYNUCLEIN)
    assert tagged.scores["disorder"][len(tag) :].mean() > untagged_scores.mean() - 0.1


# The homology filter excludes this protein, so its scores must not be used to select a model.
@pytest.mark.xfail(strict=True, reason="a known error of fast, listed in docs/accuracy.md")
@pytest.mark.parametrize("tag", ["", *HIS_TAGS])
def test_alpha_synuclein_has_no_folded_segment(tag):
    assert idrscan.predict(tag + ALPHA_SYNUCLEIN).folded == []
