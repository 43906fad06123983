import csv
import json

import numpy as np
import pandas as pd
import pytest
from browser import offline_page
from predictions import SNRS, predictions
from scipy import stats

NAMES = np.array(["=1+1", "</script><img src=x onerror=alert(1)>", r"$\bad{$ %{y}", 'a,"b"\nc', "日本語", "\x1b[2J"])


def named(table):
    return table.assign(**{column: NAMES[table[column]] for column in ("true", "predicted", "second")})


@pytest.fixture
def report(rfsei, tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "table.csv", index=False)
        return rfsei("confusion", tmp_path / "table.csv", "--out", tmp_path / "out", *options)

    return run


def test_json_agrees_with_a_plain_calculation(report, rng, tmp_path):
    table = predictions(rng, 8, attractors=[5])
    (found,) = report(table, "--json").records
    accuracy = (table.true == table.predicted).groupby(table.snr_db).mean()
    wrong = table[table.true != table.predicted].groupby(["snr_db", "true"]).predicted
    entropy = wrong.agg(lambda names: stats.entropy(names.value_counts(), base=7)).groupby("snr_db").mean()
    assert (found["classes"], found["values"], found["attractors"]) == (list("01234567"), list(SNRS), ["5"])
    np.testing.assert_allclose(found["accuracy"], accuracy)
    np.testing.assert_allclose(found["accuracy_gradient"], np.gradient(accuracy, SNRS))
    np.testing.assert_allclose(found["entropy"], entropy)
    out = tmp_path / "out"
    assert json.loads((out / "summary.json").read_text()) == [found]
    assert all((out / f"{name}.pdf").read_bytes().startswith(b"%PDF") for name in ("curves", "stack", "sections"))
    counts = pd.crosstab([table.snr_db, table.true], table.predicted).to_numpy()
    np.testing.assert_array_equal(pd.read_csv(out / "counts.csv", index_col=[0, 1]), counts)
    slopes = np.gradient(counts.reshape(-1, 8, 8) / 240, SNRS, axis=0).reshape(-1, 8)
    np.testing.assert_allclose(pd.read_csv(out / "gradients.csv", index_col=[0, 1]), slopes, atol=1e-5)


@pytest.mark.parametrize(
    "rows",
    [[("a", "a", 0)], [("a", "a", 0), ("b", "b", 1)], [("a", "b", "X310"), ("b", "b", "B210"), ("c", "a", "B210")]],
)
def test_the_smallest_tables_have_nulls_where_a_measure_is_undefined(report, rows):
    table = pd.DataFrame(rows, columns=["true", "predicted", "receiver"]).assign(burst=1)
    (found,) = report(table, "--json", "--over", "receiver").records
    assert found["values"] == sorted(set(table.receiver))
    assert found["accuracy_gradient"] == ([0, 0] if len(rows) == 2 else [None] * len(found["values"]))
    assert found["entropy"] == ([0, 0] if len(rows) == 3 else [None] * len(rows))


def test_a_report_is_replaced_only_with_force(report, rng):
    table = predictions(rng, 3)
    assert "No class draws" in report(table, "--figures", "none").out
    assert "--force" in report(table).err
    assert report(table, "--force", "--figures", "none").status == 0


def test_force_leaves_no_figure_of_the_earlier_reports_models(report, rng, tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("report.html", "agreement.svg", "notes.svg"):
        (tmp_path / "out" / name).touch()
    assert report(predictions(rng, 3), "--force", "--figures", "svg").status == 0
    assert {path.stem for path in tmp_path.glob("out/*.svg")} == {"curves", "stack", "sections", "notes"}


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_a_report_never_replaces_its_own_table(rfsei, tmp_path, options):
    table, content = tmp_path / "counts.csv", "true,predicted,snr_db,count\na,a,0,3\n"
    table.write_text(content)
    assert "another folder with --out" in rfsei("confusion", table, "--out", tmp_path, "--figures=none", *options).err
    assert (table.read_text(), list(tmp_path.iterdir())) == (content, [table])


def test_names_stay_text_in_spreadsheets_figures_and_the_terminal(report, rng, tmp_path):
    outcome = report(named(predictions(rng, 6, attractors=[0], veins=[(5, 2)])).assign(model="@x"), "--figures", "svg")
    assert r"\x1b[2J taken for $\bad{$ %{y}" in outcome.out
    for name in ("counts", "attractors", "curves"):
        with (tmp_path / "out" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert "'@x" in cells
        assert not {"=1+1", "@x"} & cells
        assert name != "counts" or {"'=1+1", *NAMES[1:]} <= cells


def test_the_page_works_offline(report, rng, tmp_path):
    table = named(predictions(rng, 6, attractors=[1], veins=[(0, 2)]))
    both = pd.concat([named(predictions(rng, 6)).assign(model="<b>a</b>"), table.assign(model="b")])
    first, _ = report(both, "--json", "--figures", "none").records
    classes = first["classes"]
    rates = pd.crosstab([table.snr_db, table.true], table.predicted, normalize="index")
    rates = rates.reindex(pd.MultiIndex.from_product([SNRS, classes]))[classes].to_numpy().reshape(-1, 6, 6)
    with offline_page(tmp_path / "out" / "report.html") as page:

        def drawn(plot, part="data[0].z"):
            return page.evaluate(f"document.getElementById('{plot}').{part}")

        page.wait_for_selector("body[data-shown='0']")
        page.select_option("#model", index=1)
        page.wait_for_selector("body[data-shown='1']")
        assert page.get_by_role("cell", name=NAMES[1], exact=True).is_visible()
        page.fill("#layer", "3")
        assert page.text_content("#layer-name") == "2 dB"
        np.testing.assert_allclose(drawn("matrix"), rates[3])
        page.select_option("#true-class", index=2)
        page.select_option("#predicted-class", index=4)
        np.testing.assert_allclose(drawn("by-true"), rates[:, 2])
        np.testing.assert_allclose(drawn("by-predicted"), rates[:, :, 4])
        page.select_option("#measure", "gradient")
        np.testing.assert_allclose(drawn("matrix"), np.gradient(rates, SNRS, axis=0)[3], atol=1e-12)

        before = drawn("stack", "layout.scene.camera.eye")
        page.hover("#stack")
        page.mouse.down()
        box = page.locator("#stack").bounding_box()
        page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2, steps=3)
        page.mouse.up()
        turned = drawn("stack", "_fullLayout.scene._scene.getCamera().eye")
        assert turned["x"] != pytest.approx(before["x"])
        assert page.locator("main img, main b").count() == 0
