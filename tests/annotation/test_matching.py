import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gnr_core.annotation import GeneAnnotation, annotate
from gnr_core.errors import InputError
from gnr_core.reading.examples import EXAMPLES

ENTREZ_IDS = ["1017", "7157", "4919", "780", "286042"]


def one(name, **options):
    (gene,) = annotate([name], **options).genes
    return gene


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize(
    ("name", "match"),
    [
        ("CDK2", "symbol"),
        ("cdk2", "symbol"),
        ("Cdk2", "inferred"),
        ("p33(CDK2)", "alias"),
        ("1017", "identifier"),
        ("CDK2|1017", "identifier"),
        ("ENSG00000123374.10", "identifier"),
        ("NM_001798.5", "identifier"),
        ("M68520", "identifier"),
        ("M68520_at", "inferred"),
        ("M68520_cds1_s_at", "inferred"),
        ("M68520-at", "inferred"),
    ],
)
def test_each_kind_of_name_finds_its_gene(name, match, offline):
    gene = one(name, all_genes=ENTREZ_IDS, offline=offline)
    assert (gene.gene, gene.symbol, gene.entrez, gene.match) == (name, "CDK2", "1017", match)
    assert (gene.location, gene.ensembl) == ("12q13.2", "ENSG00000123374")
    assert "DNA replication" in gene.processes
    assert bool(gene.note) == (match in ("alias", "inferred"))
    assert bool(gene.summary) != offline


@pytest.mark.parametrize("name", ["204252_at", "X204252_at", "ENST00000266970.9"])
def test_probes_and_transcripts_need_the_service(name):
    assert "cannot be matched without MyGene.info" in annotate([name], offline=True).missing[-1]
    assert one(name).symbol == "CDK2"


@pytest.mark.parametrize("offline", [False, True])
def test_an_exact_symbol_beats_an_alias(offline):
    gene = one("ROR1", offline=offline)
    assert (gene.entrez, gene.match, gene.candidates) == ("4919", "symbol", ())


@pytest.mark.parametrize(
    ("name", "symbols"),
    [
        ("CDKN2", ("CDK2", "CDKN2A")),
        ("1007_s_at", ("DDR1", "MIR4640")),
        ("MIR4640 /// DDR1", ("DDR1", "MIR4640")),
    ],
)
def test_a_name_for_several_genes_is_ambiguous(name, symbols):
    gene = one(name)
    assert (gene.match, (gene.symbol, *gene.candidates)) == ("ambiguous", symbols)
    assert symbols[1] in gene.note


def test_ncbi_and_ensembl_records_of_one_symbol_are_one_gene():
    gene = one("FAM86B3P")
    assert (gene.match, gene.entrez, gene.ensembl) == ("symbol", "286042", "ENSG00000173295")


@pytest.mark.parametrize(
    "name",
    [
        *["gene509", "GENE1835X", "f2", "V12", "X7", "Unnamed: 3", "509", "12 /// 509", "gene1|12"],
        *["AFFX-BioB-5_at", "ERCC-00002", "control", "1-Mar", "NA", "", "---", "ILMN_1343291"],
        *['TP"53', "TP53\\", "<b>TP53</b>", "=TP53", "ген", "Jane Doe"],
    ],
)
def test_what_is_no_gene_is_never_sent(name, mock):
    result = annotate([name, "CDK2"])
    assert [gene.match for gene in result.genes] == ["none", "symbol"]
    assert mock.terms == ["CDK2"]
    assert result.missing == (f"No annotation for {name}. {result.genes[0].note}",)


@pytest.mark.parametrize(
    "numbers",
    [range(13), range(1, 2001), range(2, 20_000, 10), range(70_000), range(12, 800_000, 397)],
    ids=["few", "rows", "filtered", "many", "clones"],
)
def test_row_and_clone_numbers_never_become_genes(numbers, mock):
    assert one("12", all_genes=list(map(str, numbers))).match == "none"
    assert mock.requests == []


def test_a_numbered_series_is_told_from_a_gene_family():
    assert one("F2", all_genes=[f"F{number}" for number in range(1, 13)]).match == "none"
    assert one("F2", all_genes=["F2", "F40", "F977", "F1200"]).match == "none"
    assert one("F2", all_genes=["F2", "F5", "F8", "F10"]).name == "coagulation factor II, thrombin"


def test_a_copy_is_recognised_only_beside_its_original():
    assert one("CDK2_1", all_genes=["CDK2", "CDK2_1"]).symbol == "CDK2"
    assert one("CDK2_1").match == "none"
    assert one("C4B_2", all_genes=["C4B", "C4B_2"], offline=True).symbol == "C4B_2"


def test_dots_from_r_are_read_as_hyphens():
    gene = one("HLA.DRA", offline=True)
    assert (gene.symbol, gene.match) == ("HLA-DRA", "inferred")


def test_species():
    assert one("Cdk2", species="mouse").entrez == "12566"
    assert one("Cdk2", species="rat").entrez == "362817"
    assert one("TP53", species="mouse", offline=True).match == "none"
    assert one("12566", species="mouse", all_genes=["12566", "100043"]).match == "inferred"
    by_id = one("ENSMUSG00000025358.3")
    assert (by_id.entrez, by_id.species, by_id.genecards_url) == ("12566", "mouse", "")
    with pytest.raises(InputError, match="Choose from human, mouse"):
        annotate(["CDK2"], species="cat")


def test_order_and_repeats_are_kept_and_only_the_panel_is_sent(mock):
    result = annotate(["TP53", "CDK2", "TP53"], all_genes=["TP53", "CDK2", "ROR1"])
    assert [gene.symbol for gene in result.genes] == ["TP53", "CDK2", "TP53"]
    assert (result.missing, mock.terms) == ((), ["TP53", "CDK2"])
    assert annotate([]).genes == ()


def test_links_are_quoted():
    gene = GeneAnnotation(gene="x", symbol="A&B (1)", entrez="1/2")
    assert gene.genecards_url.endswith("?gene=A%26B%20%281%29")
    assert gene.ncbi_url == "https://www.ncbi.nlm.nih.gov/gene/1%2F2"
    assert gene.ensembl_url == ""


def test_the_first_example_is_named_offline(mock):
    names = EXAMPLES[0].load().genes
    genes = annotate(names, offline=True).genes
    assert tuple(gene.symbol for gene in genes) == names
    assert all(gene.name for gene in genes)
    assert mock.requests == []


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.from_regex(r"[A-Z0-9_|/. ]{1,12}", fullmatch=True), max_size=4))
def test_any_names_get_a_gene_or_a_reason(names):
    genes = annotate(names, offline=True).genes
    assert [gene.gene for gene in genes] == names
    assert all(gene.symbol or gene.note for gene in genes)


@pytest.mark.parametrize(
    ("name", "others", "match"),
    [
        ("ENSG00000141510_TP53", [], "identifier"),
        ("ENSG00000141510.18_OLDNAME", [], "identifier"),
        ("TP53_ENSG00000141510", [], "identifier"),
        ("ENSG00000141510 (TP53)", [], "identifier"),
        ("ENSG00000141510_PAR_Y", [], "identifier"),
        ("TP53 (7157)", [], "symbol"),
        ("OLDNAME (7157)", [f"X ({number})" for number in ENTREZ_IDS], "identifier"),
        ("TP53.1", ["TP53"], "symbol"),
        ("TP53.2", ["TP53", "TP53.1"], "symbol"),
    ],
)
def test_paired_names_and_copies_are_matched_offline(name, others, match):
    gene = one(name, all_genes=[name, *others], offline=True)
    assert (gene.symbol, gene.match) == ("TP53", match)


def test_a_dotted_number_without_its_original_is_no_copy():
    assert one("TP53.1", offline=True).match == "none"


@pytest.mark.parametrize(
    "name", ["sp|P04637|P53_HUMAN", "sp|P04637-2|P53_HUMAN", "tr|P04637", "P04637"]
)
def test_a_protein_is_named_by_its_accession_alone(name):
    assert one(name, offline=True).match == "none"
    assert (one(name).symbol, one(name).match) == ("TP53", "identifier")


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize(
    "name", ["sp|P00734|THRB_HUMAN", "REV__sp|P04637|P53_HUMAN", "pir|x1|y", "sp|x", "p53|x"]
)
def test_a_fragment_of_a_name_is_no_gene(name, offline):
    assert one(name, offline=offline).match == "none"


def test_a_symbol_may_look_like_a_protein():
    assert [one(name, offline=True).match for name in ("P2RY12", "B3GNT2")] == ["symbol"] * 2


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("row", ["RPS17", "rps17", "RPS17|6218", "RPS17 (6218)"])
def test_a_name_is_no_alias_of_another_row(row, offline):
    assert one("RPS17L", offline=offline).symbol == "RPS17"
    alias, gene = annotate(["RPS17L", row], offline=offline).genes
    assert (alias.symbol, alias.match, gene.symbol) == ("", "none", "RPS17")
    assert "RPS17, which the file measures separately" in alias.note
