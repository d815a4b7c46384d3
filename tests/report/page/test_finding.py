"""Finding, comparing and saving things on the pages of `choose`, in Chromium and Firefox."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from clustrobust.plot.colours import cluster_colour
from project import wait_for
from report.page.driver import LAPTOP, PHONE
from report.page.real import IDS, page_of, table
from validation import browsers

pytestmark = pytest.mark.slow


def module_of(results, gene):
    return next(f"Module {row['cluster']}" for row in table(results, "members") if row["item"] == gene)


def test_several_datasets_open_on_a_table_of_grades_and_show_preservation(reader, made):
    reader.open(page_of(made.several))
    grades = [[row["grade"] for row in table(made.several, "clusters", name)] for name in ("genes", "second")]
    assert [row[:3] for row in reader.rows("#verdict")] == [
        ["genes", f"{len(grades[0])} modules of genes", str(grades[0].count("stable"))],
        ["second", f"{len(grades[1])} modules of genes", str(grades[1].count("stable"))],
        ["shuffled", "no structure", "\N{EN DASH}"],
    ]
    assert reader.is_in_view("#verdict tbody tr:last-child")
    assert {row[-1] for row in reader.rows("#overview")} == {"second"}
    reader.click("#verdict a", "shuffled")
    assert reader.focused() == "answer/shuffled" and reader.is_in_view("[id='answer/shuffled'] h2")


def test_a_batch_warning_is_on_the_first_screen(reader, made):
    reader.open(page_of(made.samples))
    assert reader.is_in_view("#troubles li") and "mainly follow the batch 'plate'" in reader.texts("#troubles")[0]


def test_modules_are_found_by_gene_set_and_by_trait_and_a_url_is_no_name(reader, made):
    reader.open(page_of(made.genes))
    for typed, expected in (
        ("dna repair", ["HALLMARK_DNA_REPAIR", "Gene set", "Chosen", module_of(made.genes, "g25")]),
        ("first group", ["<b>=set: first group", "Gene set", "Chosen", module_of(made.genes, "g10")]),
        ("Dose", ["dose", "Trait", "Chosen", module_of(made.genes, "g45")]),
    ):
        reader.enter("#find", typed)
        assert reader.rows("#found")[0][:4] == expected
    reader.click("#overview a", module_of(made.genes, "g25"))
    assert "HALLMARK_DNA_REPAIR (q =" in reader.texts("#overview")[0] and "http" not in reader.texts("#explore")[0]


def test_clusters_of_cells_are_found_by_marker_and_by_label(reader, made):
    marker = next(row["gene"] for row in table(made.cells, "markers") if row["cluster"] == "2")
    reader.open(page_of(made.cells)).enter("#find", marker.lower())
    assert reader.rows("#found")[0][:4] == [marker, "Marker", "Chosen", "Cluster 2"]
    reader.enter("#find", "type 2")
    assert reader.rows("#found")[0] == [
        "cell_type: type 2",
        "Label",
        "Chosen",
        "Cluster 3",
        "40 cells, 100% of the cluster",
    ]
    reader.enter("#list", f"{marker}, absent")
    assert "1 of 2 names found, matching 1 marker" in reader.texts("#spread h3")[0]


def test_tied_partners_are_not_ranked(reader, made):
    reader.open(page_of(made.genes)).enter("#find", "g71")
    assert "are tied, so none of them is named" in reader.texts("#found")[0] and not reader.texts("#found > p a")
    reader.open(page_of(made.study)).enter("#find", "g25")
    (line,) = reader.texts("#found .partners li")
    assert line == f"In 1 of 1 algorithm: {len(reader.saved('#found button', 'partners'))} genes, tied"


def test_a_pasted_list_may_come_from_r_python_or_a_sentence(reader, made):
    reader.open(page_of(made.genes))
    for text in (
        'genes <- c("SYM10", "g25", "ADE5,7", "tL(CAA)A")',
        '[1] "SYM10"  "g25"\n[3] "ADE5,7"  "tL(CAA)A"',
        "['SYM10', 'g25', 'ADE5,7', 'tL(CAA)A']",
        "Index(['SYM10', 'g25', 'ADE5,7',\n       'tL(CAA)A'],\n      dtype='object', name='item')",
        "{'SYM10','g25'}\nADE5,7\ttL(CAA)A",
        "SYM10, g25 (ADE5,7) and tL(CAA)A.",
        "\N{LEFT DOUBLE QUOTATION MARK}SYM10\N{RIGHT DOUBLE QUOTATION MARK}; [g25]; ADE5,7: (tL(CAA)A)!",
        "0       SYM10\n1         g25\n2      ADE5,7\n3    tL(CAA)A\nName: item, dtype: str",
        "1. SYM10\n2. g25\n3) ADE5,7\n4) tL(CAA)A",
        "c(SYM10,g25)\n- ADE5,7\n- tL(CAA)A",
    ):
        reader.enter("#list", text)
        assert reader.texts("#spread h3")[0] == "Your list: 4 of 4 names found, matching 4 genes", text
    reader.enter("#list", "'=1+1\n<img src=x>\n007\n'TP53',")
    assert "3 of 4 names" in reader.texts("#spread h3")[0] and reader.texts("#spread p")[0] == "Not in genes: TP53."


def test_back_and_reload_keep_the_place_and_the_focus_follows(reader, made):
    reader.open(page_of(made.genes)).click("#overview th button", "Stability")
    order, link = reader.texts("#overview tbody a"), reader.find("#overview tbody a")
    reader.run("arguments[0].scrollIntoView({block: 'center'}); arguments[0].focus()", link)
    place = reader.run("return scrollY")
    reader.go(lambda: link.send_keys("\ue007"))
    assert reader.focused() == "cluster" and reader.is_in_view("#cluster h3")
    reader.go(reader.browser.refresh)
    assert reader.texts("#cluster h3")[0].startswith(order[0]) and reader.is_in_view("#cluster h3")
    reader.back()
    assert (reader.focused(), reader.texts("#overview tbody a")) == (order[0], order)
    assert reader.run("return scrollY") == pytest.approx(place, abs=2)

    for typed in ("g", "g2", "g25"):
        reader.enter("#find", typed)
    address = reader.run("return location.hash")
    reader.back()
    assert reader.find("#find").get_property("value") == ""
    assert reader.open(page_of(made.genes), address).is_in_view("#found h3")


def test_members_are_sorted_by_their_values(reader, made):
    reader.open(page_of(made.genes), "#of=finer&cluster=1")
    members = [row for row in table(made.genes, "finer/members") if row["cluster"] == "1"]
    for _ in range(2):  # from high to low, and then from low to high
        reader.click("[data-sort=members] th button", "Confidence")
    expected = sorted(float(row["confidence"]) for row in members)
    assert [row[2] for row in reader.rows("[data-sort=members]")] == [f"{value:.2f}" for value in expected]


def test_samples_have_a_table_for_each_label_their_survival_and_their_uncertain_members(reader, made):
    reader.open(page_of(made.samples))
    for label, groups in (("diagnosis", ["basal", "luminal"]), ("plate", list("012"))):
        rows = (row for row in table(made.samples, "crosstab") if row["label"] == label)
        counts = {(row["cluster"], row["group"]): row["items"] for row in rows}
        expected = [[f"Cluster {number}", *(counts.get((number, group), "0") for group in groups)] for number in "123"]
        assert reader.rows(f"[data-sort='label/{label}']") == expected
    assert [row[2] for row in reader.rows("[data-sort=survival]")] == [
        row["events"] for row in table(made.samples, "logrank")
    ]
    uncertain = [row["item"] for row in table(made.samples, "members") if float(row["confidence"]) < 0.75]
    assert uncertain and sorted(row[0] for row in reader.rows("#uncertain")) == uncertain


def test_a_cluster_has_one_colour_and_every_plot_of_clusters_a_key(reader, made):
    reader.open(page_of(made.samples), "#cluster=2")
    found = reader.run("""const all = (selector) => [...document.querySelectorAll(selector)];
        const keyed = all('svg').filter(plot => plot.querySelector('.key')?.textContent.includes('Cluster:'));
        const names = (plot) => [...plot.querySelectorAll('.key rect title')];
        const entry = (plot) => names(plot).find(name => /^2\\b/.test(name.textContent));
        return [
            ...keyed.map(plot => getComputedStyle(entry(plot).parentElement).fill),
            ...all('a').filter(a => a.textContent === 'Cluster 2').map(a => a.querySelector('i').style.backgroundColor),
            getComputedStyle(all('#compared svg path')[1]).stroke,
            getComputedStyle(all('#cluster circle').at(-1)).fill,
            keyed.length,
        ]""")
    assert found.pop() == 4  # the consensus, the two maps and survival
    assert set(found) == {f"rgb({', '.join(map(str, bytes.fromhex(cluster_colour(2)[1:])))})"}


def test_the_consensus_map_names_every_sample_on_request(reader, made):
    reader.open(page_of(made.samples), screen=PHONE).click("#answer button", "Show every name")
    assert reader.texts("#answer .rows text") == [row["item"].lstrip("'") for row in table(made.samples, "consensus")]
    assert reader.run("return document.documentElement.scrollWidth") <= PHONE[0] and reader.cut_or_tiny() == []


def test_each_plot_is_saved_with_its_names_and_key_in_the_light_theme(reader, made):
    reader.open(page_of(made.samples), "#cluster=1&theme=dark")
    assert len(reader.texts("svg")) == len(reader.texts("figure:has(svg) .savers")) == 5
    drawing = ElementTree.parse(reader.downloaded(".svg", "#answer button", "SVG"))
    assert {"diagnosis", "luminal", "Cluster:"} <= {text.text for text in drawing.iterfind(".//{*}text")}
    pixels = np.array(Image.open(reader.downloaded(".png", "#answer button", "PNG")).convert("RGB"))
    assert pixels.shape[1] > 2000 and pixels[-1, -1].tolist() == [255, 255, 255]
    assert (pixels == list(bytes.fromhex(cluster_colour(3)[1:]))).all(axis=2).sum() > 10_000  # its track


def test_a_print_has_the_grades_each_labels_table_and_the_methods(reader, made):
    text = reader.open(page_of(made.samples)).printed()
    for words in (
        "3 stable",
        "Cluster basal luminal",
        "Uncertain samples:",
        "Share without the event",
        "random seed 1",
    ):
        assert words in text


def in_jupyterlab(reader, page, folder, sandbox):
    """As its viewer shows a file: from a blob, in a sandbox, and with a base address that is not the page's own."""
    text = json.dumps(page.read_text(encoding="utf-8")).replace("<", r"\u003c")
    (folder / "viewer.html").write_text(f"""<iframe sandbox="{sandbox}" width="1200" height="700"></iframe><script>
        const page = new DOMParser().parseFromString({text}, "text/html");
        const base = page.querySelector("base") ?? page.createElement("base");
        if (!base.isConnected) page.head.prepend(base);
        Object.assign(base, {{href: new URL("elsewhere.html", location), target: "_self"}});
        const frame = document.querySelector("iframe");
        frame.onload = () => (document.body.dataset.view = "");
        frame.src = URL.createObjectURL(new Blob([page.documentElement.innerHTML], {{type: "text/html"}}));
        </script>""")
    browsers.resize(reader.browser, *LAPTOP)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        reader.go(lambda: reader.browser.get(f"http://127.0.0.1:{server.server_port}/viewer.html"))
        server.shutdown()


@pytest.mark.parametrize("sandbox", ["allow-scripts allow-same-origin allow-popups", "allow-scripts"])
def test_in_jupyterlabs_viewer_links_work_and_saving_offers_the_content(reader, made, tmp_path, sandbox):
    in_jupyterlab(reader, page_of(made.genes), tmp_path, sandbox)
    reader.browser.switch_to.frame(reader.find("iframe"))
    wait_for(lambda: reader.texts("#overview a"))
    reader.click("#overview a", module_of(made.genes, "g25"))
    wait_for(lambda: reader.focused() == "cluster")
    reader.click("#cluster button", "Save its list")
    wait_for(lambda: reader.texts("dialog[open]"))
    assert re.findall(r"^g\d+", reader.find("#saving textarea").get_property("value"), re.M) == IDS[20:40]
    reader.click("#saving button", "Copy")
    assert reader.texts("#saving-content button") == ["Copied"]
    reader.click("#saving button", "Close")
    reader.click("#cluster button", "PNG")
    wait_for(lambda: reader.run("return document.querySelector('dialog[open] img')?.naturalWidth > 1000"))


def test_without_scripts_the_page_says_what_is_missing_and_its_links_work(reader, made, tmp_path):
    in_jupyterlab(reader, page_of(made.genes), tmp_path, "allow-same-origin")
    inside = "const page = document.querySelector('iframe').contentDocument;"
    shown = reader.run(f"{inside} return page.body.innerText")
    assert (
        all(words in shown for words in ("the search", "Trust HTML", "stable", "random seed")) and "Save" not in shown
    )
    reader.run(f"{inside} page.querySelector('nav a[href$=methods]').click()")
    wait_for(lambda: reader.run(f"{inside} return page?.location.hash === '#methods' && page.defaultView.scrollY > 0"))
