import json
import tarfile
from pathlib import Path

import pytest

import apura
from apura.language.events.features import EventFeatures
from apura.runtime.events import describe_event, event_ids
from apura.runtime.rebuild import rebuild
from apura.store.results import Results

REST = (
    "The purchase is the largest in the history of the company, and should close in June.",
    "Regulators in two countries must still review it, and analysts expect them to agree.",
)
SALE = (
    "Voltara buys battery maker Lumeq for $420 million",
    "Voltara agreed on Monday to acquire Lumeq Cells for $420 million in cash, Voltara said.",
    *REST,
)
SALE_IN_PORTUGUESE = (
    "Voltara compra a fabricante de baterias Lumeq por US$ 420 milhões",
    "A Voltara fechou nesta segunda-feira a compra da Lumeq Cells, por US$ 420 milhões em dinheiro.",
    "Segundo a Voltara, o negócio deve ser concluído em junho, depois da análise dos reguladores.",
    "É a maior aquisição já feita pela empresa, que quer crescer em armazenamento de energia.",
)
CHIEF = (
    "Voltara names Ines Duarte finance chief",
    "Voltara appointed Ines Duarte as chief financial officer on Tuesday, replacing Tom Reed.",
    "Duarte joins Voltara from a shipping group, where she ran the treasury for nine years.",
    "Reed is retiring after two decades, and will advise the board until the end of the year.",
)


def publish(out, texts, entity="Voltara", head=""):
    title, *paragraphs = texts
    body = "".join(f"<p>{each}</p>" for each in paragraphs)
    page = f"<html><head>{head}</head><body><article><h1>{title}</h1>{body}</article></body></html>"
    return apura.consolidate(apura.prepare(page), {"name": entity}, out, {})


def stored_ids(out):
    with Results(out, read_only=True) as results:
        return event_ids(results, results.current())


def test_reports_of_one_event_share_an_id_and_a_rejection_has_none(tmp_path):
    sale, chief, again = (publish(tmp_path, each) for each in (SALE, CHIEF, SALE_IN_PORTUGUESE))
    assert sale.event_id == again.event_id != chief.event_id
    assert json.loads(Path(again.manifest_path).read_bytes())["event_id"] == sale.event_id
    rejected = publish(tmp_path, SALE, "Halcyon Foods")
    assert (rejected.status, rejected.event_id) == ("rejected", None)
    assert stored_ids(tmp_path) == {each.fingerprint: each.event_id for each in (sale, chief, again)}


@pytest.mark.parametrize(
    "head",
    [
        '<link rel="canonical" href="https://{}.example/voltara-buys-lumeq">',
        '<meta property="og:site_name" content="{} Post">',
    ],
)
def test_a_page_without_a_url_is_known_by_the_outlet_that_it_declares(tmp_path, head):
    for texts, outlet in (SALE, "Harbour"), (CHIEF, "Harbour"), (SALE_IN_PORTUGUESE, "Valley"):
        publish(tmp_path, texts, head=head.format(outlet))
    with Results(tmp_path, read_only=True) as results:
        described = [describe_event(each.manifest, "") for each in results.current()]
    outlets = {EventFeatures.from_bytes(each).outlet for each in described}
    assert len(outlets - {None}) == 2


def test_an_event_goes_on_after_a_rebuild(tmp_path):
    sale = publish(tmp_path, SALE)
    for path in tmp_path.glob("state.sqlite*"):
        path.unlink()
    rebuild(tmp_path)
    assert publish(tmp_path, SALE_IN_PORTUGUESE).event_id == sale.event_id


def test_results_of_the_first_release_get_their_ids(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "upgrade/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    ids = stored_ids(tmp_path / "apura-out")
    assert 1 < len(set(ids.values())) < len(ids)
    assert stored_ids(tmp_path / "apura-out") == ids
