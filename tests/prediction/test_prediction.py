import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from gnr_core import (
    InputError,
    analyse,
    load_model,
    predict,
    read_samples,
    save_model,
)
from gnr_core.data.class_names import find_class
from gnr_core.data.gene_names import locate_genes
from gnr_core.prediction import model_json
from gnr_core.preprocessing import transforms
from gnr_core.reading import ReadOptions, Upload, read
from tests.prediction.cohorts import blank, changed, cohort, fit, only
from tests.synthetic import planted, quick


@pytest.mark.parametrize("kind", ["log", "intensities", "counts"])
def test_a_call_depends_on_neither_gene_order_nor_company(models, kind, tmp_path):
    save_model(models[kind], tmp_path / "model.json")
    model, new = load_model(tmp_path / "model.json"), cohort(2, kind=kind)
    assert model == models[kind]
    together = predict(model, new)
    assert together.probabilities == pytest.approx(model.predictions(new.values))
    assert together.validation.balanced_accuracy > 0.9
    assert not together.off_scale.any() and not together.in_training.any()
    alone = predict(model, only(new, new.genes[::-1]).take([7]))
    assert alone.probabilities[0] == pytest.approx(together.probabilities[7])


def test_the_panel_alone_is_enough_and_a_missing_or_empty_gene_is_named(model):
    new, gene = cohort(2), model.genes[1]
    assert predict(model, only(new, model.genes)).calls == predict(model, new).calls
    with pytest.raises(InputError, match=f"lacks 1 of the model's 5 panel genes: '{gene}'"):
        predict(model, only(new, [each for each in new.genes if each != gene]))
    with pytest.raises(InputError, match=f"no values at all .*'{gene}'"):
        predict(model, blank(new, range(45), [gene]))


def test_one_gap_is_flagged_and_more_get_no_call(model):
    new = blank(blank(cohort(2), [0, 1], model.genes[:1]), [1], model.genes[1:2])
    found = predict(model, new)
    assert f"called without {model.genes[0]}" in found.flags[0]
    assert found.calls[1] is None and found.flags[1].startswith("no call")
    assert found.validation.n_samples == 44
    assert predict(model, new.take([0])).probabilities[0] == pytest.approx(found.probabilities[0])
    with pytest.raises(InputError, match=model.genes[1]):
        predict(model, new.take([1]))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("log", np.exp2),
        ("log", lambda x: x * np.log10(2)),
        ("log", lambda x: x - x.mean(axis=0)),
        ("intensities", np.log2),
        ("intensities", lambda x: x * 20),
        ("counts", lambda x: np.log2(x + 1)),
    ],
)
def test_another_scale_gets_no_calls(models, kind, change):
    model, new = models[kind], changed(cohort(2, kind=kind), change)
    for data in (new, new.take([0]), *([] if kind == "counts" else [only(new, model.genes)])):
        with pytest.raises(InputError, match="another scale"):
            predict(model, data)


def test_no_training_sample_counts_as_foreign():
    data = cohort(1)
    data.values[0] += 2
    assert all(predict(fit(data), data).calls)


def test_one_sample_on_another_scale_leaves_the_others_alone(model):
    new = cohort(2)
    mixed = changed(new, lambda x: np.vstack([2 ** x[:1], x[1:]]))
    assert predict(model, mixed).calls == (None, *predict(model, new).calls[1:])


def test_a_cohort_of_one_class_is_no_alarm_and_is_validated_for_that_class(model):
    new = cohort(2)
    new = new.take(np.flatnonzero(new.y == "B").tolist())
    for data in (new, only(new, model.genes)):
        found = predict(model, data)
        assert not found.off_scale.any()
        assert [each.name for each in found.validation.classes] == ["B"]
        assert found.validation.n_right >= 14 and found.validation.performance is None
    with pytest.raises(InputError, match="one class only"):
        predict(model, new, standardise_cohort=True)


def test_cohort_standardisation_crosses_platforms(models):
    rng = np.random.default_rng(0)
    arrays = changed(cohort(2), lambda x: (x - 8) * rng.uniform(0.2, 2, 400) + rng.normal(size=400))
    found = predict(models["counts"], arrays, standardise_cohort=True)
    assert found.validation.balanced_accuracy > 0.9
    assert "depends on the others" in found.notes[0]


def test_a_library_size_is_summed_over_the_training_genes(models):
    model, new = models["counts"], cohort(2, kind="counts")
    with pytest.raises(InputError, match=r"library size.*has 5 of them"):
        predict(model, only(new, model.genes))
    values = np.hstack([new.values, np.full((45, 1), 1e7)])
    wider = predict(model, replace(new, values=values, genes=(*new.genes, "rRNA")))
    assert wider.probabilities == pytest.approx(predict(model, new).probabilities)


@pytest.mark.parametrize("kind", ["log", "intensities", "counts"])
def test_reference_genes_make_the_panel_measurable_alone_at_any_depth(kind):
    model, new = fit(cohort(1, kind=kind), reference_genes=4), cohort(2, kind=kind)
    assert len(set(model.measured_genes)) == 9
    whole, depths = predict(model, new), np.geomspace(0.1, 50, 45)[:, None]
    few = only(new, sorted(model.measured_genes))
    few = changed(few, lambda x: x + np.log2(depths) if kind == "log" else x * depths)
    assert predict(model, few).probabilities == pytest.approx(whole.probabilities)
    assert whole.validation.balanced_accuracy > 0.9
    if kind != "log":
        with pytest.raises(InputError, match="another scale"):
            predict(model, changed(few, np.log1p).take([20]))
    with pytest.raises(InputError, match=model.reference_genes[0]):
        predict(model, only(new, model.genes))


def test_reference_genes_are_the_steady_ones_chosen_blind_in_each_fold(monkeypatch):
    data = cohort(1)
    data.values[:, [100, 200]] = 12 + np.random.default_rng(0).normal(0, 0.01, (45, 2))
    sizes, choose = [], transforms.choose_references
    monkeypatch.setattr(
        transforms,
        "choose_references",
        lambda t, *a, **k: sizes.append(len(t)) or choose(t, *a, **k),
    )
    result = analyse(data, quick(reference_genes=2, runs=1), jobs=1)
    assert [size for size in sizes if size < 45] == [36] * 5
    assert set(result.model.reference_genes) == {"G100", "G200"} and "G100" in result.notes[0]
    relabelled = fit(replace(data, labels=data.labels[::-1]), reference_genes=2)
    assert relabelled.transform == result.model.transform


def test_a_prevalence_moves_the_odds_by_bayes_rule(model):
    equal, given = (predict(model, cohort(2), prevalence=each) for each in (None, {"a": 0.02}))
    odds = [each.probabilities[:, 0] / each.probabilities[:, 1] for each in (equal, given)]
    assert odds[1] / odds[0] == pytest.approx(0.02 / 0.49)
    assert equal.assumption == "equally common classes"
    assert set(given.table()["assuming"]) == {"a prevalence of A 2%, B 49%, C 49%"}
    for wrong in ({"D": 0.1}, {"A": 5}, {"A": 0.6, "B": 0.6}, {"A": 0.1, "B": 0.1, "C": 0.1}):
        with pytest.raises(InputError, match="prevalence"):
            predict(model, cohort(2), prevalence=wrong)


@pytest.mark.parametrize("classifier", ["svm", "knn"])
def test_the_papers_classifiers_assume_the_training_mix(classifier):
    data = cohort(1, n_classes=2)
    data = data.take([*np.flatnonzero(data.y == "A")[:20], *np.flatnonzero(data.y == "B")[:5]])
    model = load_model(Upload("m", model_json(fit(data, classifier=classifier))))
    plain, given = (predict(model, data, prevalence=each) for each in (None, {"B": 0.2}))
    assert plain.assumption == "classes as common as in training (A 20, B 5)"
    assert not model.weighs_classes_equally
    assert given.probabilities == pytest.approx(plain.probabilities)


def test_training_samples_are_named_and_left_out_of_the_validation(model):
    old, new = cohort(1), cohort(2)
    new = changed(new, lambda x: np.vstack([old.values[:1], x[1:]]))
    new = replace(new, samples=(new.samples[0], "LAB1.S5", *new.samples[2:]))
    for data in (new, only(new, model.genes)):
        found = predict(model, data)
        assert np.flatnonzero(found.in_training).tolist() == [0, 1]
        assert "'lab2-S0', 'LAB1.S5'" in found.warnings[-1] and found.validation.n_samples == 43
    assert predict(model, old).validation is None
    assert b"lab1-S" not in model_json(model)


def test_numbered_samples_are_not_taken_for_training_samples():
    found = predict(fit(planted(), size=3), planted(seed=1))
    assert not found.in_training.any() and found.validation


def test_patients_count_once_and_an_unknown_class_is_flagged(model):
    new = replace(cohort(2), sheet={"patient": tuple(f"P{i // 3}" for i in range(45))})
    new.values[:3, :3] += 3  # Raised as no one class is.
    found = predict(model, replace(new, labels=("Other",) * 3 + new.labels[3:]))
    assert found.unlike[:3].all() and found.unlike[3:].mean() < 0.1
    assert (found.validation.n_samples, found.validation.n_patients) == (42, 14)
    assert "no class 'Other'" in found.notes[0] and "3 of 3" in found.notes[0]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(format_version=3), "Upgrade"),
        (lambda m: m.clear(), "not a GNR Panels model"),
        (lambda m: m.update(panel=[], model={}), "whole result"),
        (lambda m: m.pop("genes"), "damaged.*genes"),
        (lambda m: m["genes"].pop(), "damaged"),
        (lambda m: m["classes"].append("D"), "classifier.weights"),
        (lambda m: m["classifier"]["weights"][0].pop(), "classifier.weights"),
        (lambda m: m["scaling"].update(deviations=[0] * 5), "must be positive"),
        (lambda m: m["transform"].update(kind="rank"), "transform"),
        (lambda m: m["profile"]["library"].update(names="AAAA"), "damaged"),
        (lambda m: m["profile"]["sketches"]["bits"].pop(), "sketches"),
        (lambda m: m["cleaning"].update(assay="gel"), "assay"),
        (lambda m: m.update(profile=None), "no profile"),
    ],
)
def test_a_faulty_model_is_refused_by_name(models, damage, message):
    fields = json.loads(model_json(models["counts"]))
    damage(fields)
    with pytest.raises(InputError, match=f"^mine.json.*{message}"):
        load_model(Upload("mine.json", json.dumps(fields).encode()))


@pytest.mark.parametrize(
    "content", [b"", b"\x80\x04pickle", b"[1]", b'{"classes": ["A', b'{"\xff":1}']
)
def test_other_files_are_no_models(content):
    with pytest.raises(InputError, match=r"^x is (damaged|not a GNR Panels model)"):
        load_model(Upload("x", content))


@pytest.mark.parametrize("n_samples", [1, 2, 5, 9])
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("numbered", [False, True])
def test_the_models_genes_settle_the_layout(model, n_samples, turned, numbered):
    new = only(cohort(2), model.genes).take(range(n_samples))
    if numbered:
        new = replace(new, genes=("7157", "672", "1956", "25", "4609"))
        model = msgspec.structs.replace(model, genes=new.genes)
    table = new.X.T if turned else new.X
    data = read_samples(model, Upload("new.csv", table.to_csv().encode())).dataset
    assert (data.samples, data.genes) == (new.samples, new.genes)
    assert data.values == pytest.approx(new.values)


def test_classes_are_optional_and_the_models_own_are_found(model):
    new = only(cohort(2), model.genes).take(range(12))

    def labels(table):
        upload = Upload("new.csv", table.to_csv(index_label="sample").encode())
        return read_samples(model, upload).dataset.labels

    two_columns = new.X.assign(site=["x", "y"] * 6, ward=["u", "u", "v"] * 4)
    assert not any(labels(two_columns))
    assert labels(two_columns.assign(truth=new.y)) == new.labels
    assert not any(labels(new.X.set_axis([f"{w}_{i}" for w in ("run", "rerun") for i in range(6)])))


def from_csv(model, table, **options):
    upload = Upload("new.csv", table.to_csv(index_label="sample").encode())
    return read_samples(model, upload, **options).dataset


def relabelled(model, *classes):
    return msgspec.structs.replace(model, classes=classes)


@pytest.mark.parametrize("copy", ["G1", "G1_1"])
def test_a_repeated_gene_is_the_right_copy_or_refused(copy):
    old, new = planted(), planted(seed=1)
    genes = [*old.genes[:50], "G1", *old.genes[51:]]
    order = list(range(60))
    if copy == "G1_1":
        order[1], order[50] = 50, 1
    training, table = (each.X.iloc[:, order].set_axis(genes, axis=1) for each in (old, new))
    upload = Upload("old.csv", training.assign(group=old.y).to_csv(index_label="sample").encode())
    model = fit(read(upload).dataset, size=2)
    assert set(model.genes) == {"G0", copy} and model.profile.repeated == (copy,)
    right = model.predictions(table.to_numpy())
    same = from_csv(model, table)
    assert predict(model, same).probabilities == pytest.approx(right)
    for wrong in (table.iloc[:, ::-1], table.iloc[:, [50, *range(60)]]):
        with pytest.raises(InputError, match=f"unclear which values belong to '{copy}'"):
            predict(model, from_csv(model, wrong))
    for named in (same.X.iloc[:, ::-1], same.X[list(model.genes)]):
        found = predict(model, from_csv(model, named))
        assert found.probabilities == pytest.approx(right)
        assert f"shared a name with '{copy}'" in " ".join(found.notes)
    with pytest.raises(InputError, match=f"'{copy}'"):
        predict(model, from_csv(model, table.iloc[:, [0, *range(2, 60)]]))


def test_a_second_copy_in_the_new_file_is_refused_only_of_a_measured_gene(model):
    new = cohort(2)
    with pytest.raises(InputError, match=f"unclear which values belong to '{model.genes[0]}'"):
        predict(model, from_csv(model, new.X[[model.genes[0], *new.genes]]))
    other = next(gene for gene in new.genes if gene not in model.genes)
    found = predict(model, from_csv(model, new.X[[other, *new.genes]]))
    assert found.probabilities == pytest.approx(model.predictions(new.values))


def test_gaps_in_the_library_cost_that_sample_its_call_in_any_company(models):
    model, whole = models["counts"], cohort(2, kind="counts")
    new = blank(whole, range(30), [gene for gene in whole.genes[::4] if gene not in model.genes])
    found = predict(model, new)
    assert set(found.flags[:30]) == {"no call: library size incomplete"}
    assert not any(found.calls[:30]) and not found.off_scale.any()
    assert found.probabilities[30:] == pytest.approx(model.predictions(whole.values[30:]))
    with pytest.raises(InputError, match=r"library size.*has values for 30\d of them"):
        predict(model, new.take([0]))


def test_a_file_mostly_on_another_scale_is_refused_with_those_samples_named(model):
    mixed = changed(cohort(2).take(range(3)), lambda x: np.vstack([x[:1], 2 ** x[1:]]))
    with pytest.raises(InputError, match=r"2 of 3 samples \('lab2-S1', 'lab2-S2'\)"):
        predict(model, mixed)


@pytest.mark.parametrize("classes", [("0", "1"), ("no", "yes")])
@pytest.mark.parametrize("column", ["sex", "smoker"])
def test_codes_are_classes_only_under_a_class_like_name(classes, column):
    model, new = relabelled(fit(planted(), size=3), *classes), planted(seed=1)
    truth, other = [classes[name == "B"] for name in new.labels], list(classes) * 20
    table = new.X.assign(**{column: other})
    sheet = Upload("sheet.csv", table[[column]].to_csv(index_label="sample").encode())
    for data in (from_csv(model, table), from_csv(model, new.X, labels=sheet)):
        assert not any(data.labels) and f"values of '{column}' look like" in data.notes[-1]
    assert list(from_csv(model, table.assign(status=truth)).labels) == truth
    assert list(from_csv(model, table, options=ReadOptions(label_column=column)).labels) == other


@pytest.mark.parametrize("pattern", ["Tumor_{}", "Control{}", "PT{}"])
def test_a_word_and_a_number_need_the_same_values_to_be_from_training(pattern):
    names = tuple(map(pattern.format, range(40)))
    old, new = (replace(planted(seed=seed), samples=names) for seed in (0, 1))
    new.values[3] = old.values[3]
    assert np.flatnonzero(predict(fit(old, size=3), new).in_training).tolist() == [3]


@pytest.mark.parametrize("turned", [False, True])
def test_a_file_without_the_panel_is_told_which_genes_it_lacks(model, turned):
    table = cohort(2).X.iloc[:20, :200].set_axis([f"HLA.D{i}" for i in range(200)], axis=1)
    table = table.set_axis([f"N{i}" for i in range(20)])
    upload = Upload("new.csv", (table.T if turned else table).to_csv().encode())
    with pytest.raises(InputError, match=f"lacks 5 of the model's 5 .*'{model.genes[0]}'"):
        predict(model, read_samples(model, upload).dataset)


@pytest.mark.parametrize(
    ("classes", "spelt"),
    [(("0", "1"), ("0.0", "1.0")), (("ER negative", "ER positive"), ("ernegative", "ERpositive"))],
)
def test_classes_match_in_any_spelling(classes, spelt):
    model, new = fit(planted(), size=3), planted(seed=1)
    right, model = predict(model, new).validation.n_right, relabelled(model, *classes)
    data = from_csv(model, new.X.assign(group=[spelt[name == "B"] for name in new.labels]))
    validation = predict(model, data).validation
    assert (validation.n_samples, validation.n_right) == (40, right)
    assert f"{classes[1]} 10%" in predict(model, data, prevalence={spelt[1]: 0.1}).assumption
    assert find_class(classes[1], data) == spelt[1]


def test_respelt_genes_are_matched_and_noted(model):
    new = only(cohort(2), model.genes)
    right = predict(model, new).probabilities
    genes = ("HLA-DRA", "NKX2-1", "ENSG00000141510.16", "ENSG00000146648.2", "1007_s_at")
    spelt = ("HLA.DRA", "NKX2.1", "ENSG00000141510", "ENSG00000146648.21", "X1007_s_at")
    model = msgspec.structs.replace(model, genes=genes)
    found = predict(model, only(replace(new, genes=spelt), spelt[::-1]))
    assert found.probabilities == pytest.approx(right)
    assert "'HLA.DRA' for 'HLA-DRA', 'NKX2.1' for 'NKX2-1'" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("names", "genes", "columns"),
    [
        (["ENSG00000141510"], ["ENSG00000141510.1", "ENSG00000141510.2"], [-1]),
        (["A-1", "A/1"], ["A.1"], [-1, -1]),
        (["A-1", "A.1"], ["A.1"], [-1, 0]),
        (["NKX2-1", "GAPDH", "12345"], ["NKX21", "GAPDH.1", "X12345"], [-1, -1, -1]),
    ],
)
def test_a_respelling_that_leaves_doubt_is_no_match(names, genes, columns):
    assert locate_genes(names, genes).tolist() == columns
