"""`apura digest`, against a real SMTP server and a webhook on loopback."""

import json
import logging
import subprocess
import sys
import time

import pytest
from apprise import NotifyBase
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram
from click.testing import CliRunner

import apura
from apura.cli.main import main
from apura.store.sent import SentMarks
from tests.report.clippings import clipping, store
from tests.support.loopback import LoopbackHandler, LoopbackServer, Raw
from tests.support.mail import serving_mail

WIRE = "A mineradora Serra reabriu nesta segunda a mina de Pedra Alta, parada havia dois anos."
FINE = "A Serra foi multada em R$ 5 milhões & vai recorrer."
NEWS = [
    clipping("Mina reaberta", WIRE, "2026-12-01", "diario.example", "positive", outlet_name="O Diário"),
    clipping("Serra reabre mina", f"{WIRE}\nCom agências.", "2026-12-02", "copia.example", "positive"),
    clipping("Multa ambiental", FINE, "2026-11-20", "folha.example", "negative"),
    clipping("Festival", "Com apoio da Serra.", decision="TANGENTIAL"),
]
LATER = clipping("Novo diretor", "A Serra nomeou um diretor.", "2026-12-05")
TOKEN = "T0kenOfTheHook"


class Hook(LoopbackHandler):
    def do_POST(self):  # noqa: N802
        server, payload = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(server.delay)
        if len(server.posts) >= server.accepts:
            return self.reply(Raw(503, {"description": f"no such hook: {self.path}"}))
        server.posts.append(payload)
        return self.reply(Raw(200, b"ok"))


@pytest.fixture
def hook(monkeypatch):
    """A webhook. Slack's and Telegram's clients are pointed at it too."""
    with LoopbackServer(Hook) as server:
        server.posts, server.accepts, server.delay = [], 1000, 0
        server.urls = {
            "json": f"json://127.0.0.1:{server.server_port}/{TOKEN}",
            "slack": f"slack://T1JJ3T3L2/A1BRTD4JD/{TOKEN}",
            "telegram": f"tgram://123456789:{TOKEN}/12345",
            "mattermost": f"mmost://127.0.0.1:{server.server_port}/{TOKEN}",
        }
        monkeypatch.setattr(NotifySlack, "webhook_url", server.url)
        monkeypatch.setattr(NotifyTelegram, "notify_url", f"{server.url}/bot")
        monkeypatch.setattr(NotifyBase, "throttle", lambda *_, **__: None)
        yield server


@pytest.fixture
def mailbox():
    with serving_mail() as box:
        yield box


@pytest.fixture
def out(tmp_path):
    store(tmp_path, "Serra", NEWS)
    store(tmp_path, "Voltara", [clipping("Voltara compra Lumeq", "A Voltara comprou a Lumeq.")])
    return tmp_path


def run(out, *arguments):
    return CliRunner().invoke(main, [*arguments, "--out", str(out)])


def digest(out, *options, entity="Serra"):
    return run(out, "digest", "--entity", entity, *options)


def sent_count(out, url, *options, **entity):
    answer = digest(out, "--to", url, *options, **entity)
    assert answer.exit_code == 0, answer.stdout
    return json.loads(answer.stdout)["stories"]


def text_of(post):
    return post.get("message") or post.get("text") or post["attachments"][0]["text"]


def test_a_preview_tells_each_story_once_with_bad_news_first_and_marks_nothing(out):
    title, body = digest(out).stdout.split("\n\n", 1)
    assert (title.startswith("Serra in the news, "), title.endswith("(negative: 1)")) == (True, True)
    assert body == (
        f"Multa ambiental\n▼ Negative · 20 Nov 2026\n“{FINE}”\nfolha.example: {NEWS[2][3]}\n\n"
        f"Mina reaberta\n▲ Positive · 1 Dec 2026\n“{WIRE}”\n"
        f"O Diário: {NEWS[0][3]}\ncopia.example: {NEWS[1][3]}\n"
    )
    assert not (out / "sent").exists()


def test_a_mail_reads_whole_as_html_and_as_plain_text(out, mailbox, monkeypatch):
    monkeypatch.setenv("SERRA_MAIL", mailbox.url())
    assert digest(out, "--to-env", "SERRA_MAIL", "--lang", "pt").exit_code == 0
    [mail] = mailbox.mails
    assert (mail["To"], "Serra na imprensa" in mail["Subject"]) == ("client@serra.example", True)
    plain, html = (mail.get_body([kind]).get_content() for kind in ("plain", "html"))
    wanted = ["Multa ambiental", "Negativo", FINE, NEWS[2][3], "Mina reaberta", WIRE, "O Diário", NEWS[1][3]]
    assert sorted(wanted, key=plain.index) == wanted
    assert f'<a href="{NEWS[0][3]}">O Diário</a>' in html
    assert [word for word in ("Voltara", "Festival") if word in plain + html] == []


def test_a_mail_fits_a_phone_and_runs_nothing(tmp_path, mailbox, open_page):
    hostile = "<script>alert(1)</script><img src=x> " + "w" * 200
    store(tmp_path, "Serra", [clipping(hostile, f"{hostile}!", url='https://a.example/"><img src=y>')])
    sent_count(tmp_path, mailbox.url())
    (tmp_path / "mail.html").write_text(mailbox.mails[0].get_body(["html"]).get_content(), "utf-8")
    page = open_page(tmp_path / "mail.html", viewport={"width": 360, "height": 740}, is_mobile=True)
    assert (page.locator("b").inner_text(), page.locator("img, script").count()) == (hostile, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_each_recipient_gets_only_what_is_new_to_them(out, mailbox):
    assert [sent_count(out, mailbox.url()) for _ in range(2)] == [2, 0]
    mailbox.password = "second-s3cret"
    store(out, "Serra", [LATER, clipping("Cópia tardia", f"{WIRE}\nDa redação.", outlet="tarde.example")])
    assert "Novo diretor" in digest(out, "--to", mailbox.url(), "--dry-run").stdout
    assert [sent_count(out, mailbox.url(to)) for to in ("client@serra.example", "boss@serra.example")] == [
        1,
        3,
    ]
    assert sent_count(out, mailbox.url(), entity="Voltara") == 1
    assert len(mailbox.mails) == 4


def test_a_crisis_alert_leaves_the_other_stories_for_the_digest(out, hook):
    url = hook.urls["json"]
    assert [sent_count(out, url, "--sentiment", "negative"), sent_count(out, url)] == [1, 1]
    assert [(post["type"], text_of(post).partition("\n")[0]) for post in hook.posts] == [
        ("warning", "Multa ambiental"),
        ("info", "Mina reaberta"),
    ]


def test_an_event_is_one_story_and_its_later_reports_wait_for_news(tmp_path, hook):
    def report_of_event(title, text, outlet, sentiment="neutral"):
        return clipping(title, text, outlet=outlet, sentiment=sentiment, event="dam")

    url = hook.urls["json"]
    first = report_of_event("Barragem vistoriada", "Fiscais visitam a Serra.", "a.example")
    store(tmp_path, "Serra", [first, report_of_event("Dam inspected", "Serra had a visit.", "b.example")])
    assert sent_count(tmp_path, url) == 1
    store(tmp_path, "Serra", [report_of_event("Presa revisada", "Inspeccionan a Serra.", "c.example")])
    assert sent_count(tmp_path, url) == 0
    store(tmp_path, "Serra", [LATER])
    assert sent_count(tmp_path, url) == 2
    store(
        tmp_path, "Serra", [report_of_event("Trincas", "A Serra escondeu falhas.", "d.example", "negative")]
    )
    assert [sent_count(tmp_path, url, "--sentiment", "negative") for _ in range(2)] == [1, 0]
    event, follow_up, bad_news = map(text_of, hook.posts)
    assert [each in event for each in ("Barragem", "Dam inspected", "//a.example", "//b.example")] == [
        True,
        False,
        True,
        True,
    ]
    assert [part.partition("\n")[0] for part in follow_up.split("\n\n")] == [
        "Novo diretor",
        "More on earlier stories",
        "Presa revisada",
    ]
    assert bad_news.startswith("Trincas")


def test_a_story_whose_evidence_is_its_headline_quotes_its_first_sentence(tmp_path):
    text = "10/06/2025 19h24 O lucro dobrou. A ação subiu.\nSerra lucra"
    store(tmp_path, "Serra", [clipping("Serra lucra mais", text)])
    assert "“O lucro dobrou.”" in digest(tmp_path).stdout


def test_a_quote_from_an_endless_sentence_shows_where_it_was_cut(tmp_path):
    filler = "entre muitas outras obras de porte, " * 12
    text = f"Hoje, {filler}a mineradora Serra reabriu a mina de ferro, {filler}disse o diretor."
    profile = {"name": "Serra", "description": "mineradora de ferro"}
    result = apura.consolidate({"title": "Serra reabre mina de ferro", "text": text}, profile, tmp_path)
    [quote] = [each.quote for each in result.ecp.evidence if each.block_id != "title"]
    assert quote in text
    assert f"…{quote}…" == json.loads(run(tmp_path, "report", "--format", "jsonl").stdout)["quote"]
    assert f"“…{quote[:50]}" in digest(tmp_path).stdout


def test_nothing_is_sent_again_after_an_edit_a_prune_or_a_rebuild(out, hook):
    url = hook.urls["json"]
    assert sent_count(out, url) == 2
    store(out, {"name": "Serra", "aliases": ["SERR3"]}, NEWS)
    store(
        out,
        "Serra",
        [clipping("Multa é revista", "A multa da Serra foi reescrita por inteiro.", url=NEWS[2][3])],
    )
    assert sent_count(out, url) == 0
    assert run(out, "prune", "--before", "2999-01-01", "--yes").exit_code == 0
    for path in out.glob("state.sqlite*"):
        path.unlink()
    assert run(out, "rebuild").exit_code == 0
    assert [sent_count(out, url), sent_count(out, f"{url}2")] == [0, 2]


def test_the_marks_follow_a_renamed_entity(out, hook):
    url = hook.urls["json"]
    sent_count(out, url)
    store(out, "Nova Serra", [LATER])
    sent_count(out, url, entity="Nova Serra")
    store(out, "Nova Serra", NEWS)
    for _ in range(2):
        SentMarks(out).rename("Serra", "Nova Serra")
    assert [sent_count(out, url, entity=name) for name in ("Nova Serra", "Serra")] == [0, 2]


def test_a_failed_send_exits_1_spares_other_destinations_and_goes_next_time(out, mailbox, hook):
    mailbox.refusing = True
    answer = digest(out, "--to", mailbox.url(), "--to", hook.urls["json"])
    mail, post = map(json.loads, answer.stdout.splitlines())
    assert (answer.exit_code, mail["error"]["code"], mail["unsent"], post["stories"]) == (
        1,
        "send_failed",
        2,
        2,
    )
    mailbox.refusing = False
    assert [sent_count(out, mailbox.url()), sent_count(out, hook.urls["json"])] == [2, 0]


def test_a_wrong_password_is_named_as_the_cause(out, mailbox):
    answer = digest(out, "--to", mailbox.url().replace("s3cret", "wrong"))
    assert (answer.exit_code, "AuthenticationError" in answer.stderr) == (1, True)


def test_overlapping_runs_send_each_story_once(out, hook):
    hook.delay = 1
    command = [sys.executable, "-m", "apura", "digest", "--entity", "Serra", "--to", hook.urls["json"]]
    runs = [subprocess.Popen([*command, "--out", out], stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(json.loads(each.communicate()[0])["stories"] for each in runs) == [0, 2]
    assert len(hook.posts) == 1


@pytest.mark.parametrize(("service", "limit"), [("telegram", 4096), ("slack", 3000), ("mattermost", 4000)])
def test_a_long_digest_is_split_to_fit_and_resumes_after_a_failure(tmp_path, hook, service, limit):
    news = [
        clipping(f"Nota {n}.", f"Texto {n} {'😀<&> ' * n * 9}", url=f"https://a.example/{n}")
        for n in range(30)
    ]
    store(tmp_path, "Serra", news)
    url = hook.urls[service] + ("?blocks=yes" if service == "slack" else "?overflow=truncate")
    hook.accepts = 2
    assert digest(tmp_path, "--to", url).exit_code == 1
    hook.accepts = 1000
    assert sent_count(tmp_path, url) < 30
    texts = [post.get("text") or post["attachments"][0]["blocks"][1]["text"]["text"] for post in hook.posts]
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts) <= limit
    assert [n for n in range(30) if "".join(texts).count(f"Nota {n}.") != 1] == []


@pytest.mark.parametrize("service", ["json", "slack", "telegram", "mattermost"])
def test_article_text_cannot_mention_anyone_or_hide_a_link(tmp_path, hook, service):
    live = ["@channel", "@everyone", "<!here>", "<@U123>", "<at>all</at>", "[bank](", "<a href=x>", "\x1b"]
    text = " ".join(live)
    store(
        tmp_path,
        "Serra",
        [clipping(text, f"Serra {text}.", url="https://a.example/@everyone", outlet_name=text)],
    )
    sent_count(tmp_path, hook.urls[service])
    received = text_of(hook.posts[0])
    assert ("channel" in received, [each for each in live if each in received]) == (True, [])


@pytest.mark.parametrize("service", ["json", "slack", "telegram"])
def test_a_secret_is_never_stored_printed_or_logged(out, hook, mailbox, service, caplog):
    caplog.set_level(logging.DEBUG, logger="apprise")
    url, printed = hook.urls[service], ""
    for hook.accepts, mailbox.refusing in ((0, True), (1000, False)):
        answer = digest(out, "--to", url, "--to", mailbox.url())
        printed += answer.stdout + answer.stderr
    for slip in (["--to", f"nonsense://{TOKEN}"], [url], ["--to-env", url], ["--to", url, "--offline"]):
        answer = digest(out, *slip)
        assert answer.exit_code == 2
        printed += answer.stdout + answer.stderr
    assert "503" in printed
    stored = b"".join(bytes(path) + path.read_bytes() for path in out.rglob("*") if path.is_file())
    logged = [
        record.getMessage() for record in caplog.records if record.name.startswith(("apura", "apprise"))
    ]
    seen = printed + "".join(logged) + stored.decode("latin-1")
    assert [secret for secret in (TOKEN, mailbox.password) if secret in seen] == []
