"""Each stage's output on fixed samples, as pairs of a sample's name and its output.

Outputs hold no floats, which vary by processor. Where it can, a stage gets input that no earlier stage has
decided on. A name ends in a hash of the input, so an edited sample counts as a new one.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import apura
from apura.contracts.hashing import digest
from apura.distill.records import read_learnings, read_signals
from apura.language.encoder.vocabulary import vocabulary
from apura.language.identify import identify
from apura.language.segment import fold, sentences, words
from apura.language.sketch import sketch
from apura.report.evidence import inspection_page

ROOT = Path(__file__).parent.parent
WRITTEN = ROOT / "tests" / "accuracy" / "written_news"
ARTICLES_PER_LANGUAGE = 8
# An article has words so near the masking threshold that the processor decides them. This has none.
PERSONAL = "Joana Figueiredo (CPF 529.982.247-25, joana@example.com) deixou a Petrobras."


def _read(path):
    return path.read_text(encoding="utf-8", errors="replace")


def _name(label, given):
    return f"{label} {digest(given)[:8]}"


def _articles():
    """Yield the name, clean text and profile of some model-written articles."""
    profiles = json.loads(_read(WRITTEN / "profiles.json"))
    for language in ("en", "es", "pt"):
        for line in _read(WRITTEN / f"{language}.jsonl").splitlines()[:ARTICLES_PER_LANGUAGE]:
            row = json.loads(line)
            text, profile = "\n".join(row["paragraphs"]), profiles[row["profile"]]
            name = _name(row["id"], [row["title"], text, profile])
            yield name, apura.Cleaned.from_text(text, row["title"]), profile


def language():
    for name, cleaned, _ in _articles():
        text = cleaned.text
        segments = [[*map(list, sentences(text) + words(text))], fold(text), list(sketch(text) or b"")]
        yield name, [segments, identify(text)[0], vocabulary().ids(text)]
    yield _name("redaction", PERSONAL), apura.redact(PERSONAL).text


def hygiene():
    for path in sorted(ROOT.glob("tests/hygiene/cases/*/page.html")):
        page = _read(path)
        cleaned = apura.clean(apura.prepare(page, "https://news.example/story"))
        metadata = [cleaned.title, cleaned.authors, cleaned.date, cleaned.language]
        blocks = [(block.id, block.kind, block.text) for block in cleaned.candidates]
        yield _name(path.parent.name, page), [cleaned.verdict, metadata, blocks, cleaned.markdown]


def gate():
    for name, cleaned, profile in _articles():
        found = apura.classify(cleaned, profile)
        yield name, [found.decision, found.passed, sorted(each.quote for each in found.evidence)]


def enrichment():
    for name, cleaned, profile in _articles():
        found = apura.enrich(cleaned, profile)
        yield name, [found.sentiment, sorted(found.tags), sorted(each.quote for each in found.evidence)]


def runtime():
    """Yield the states, and the form of the manifest and front matter, whose values other stages decide."""
    profile = ROOT / "examples" / "profiles" / "serra.toml"
    for label in ("mina-reaberta", "festival-de-teatro", "consent-wall"):
        article = ROOT / "examples" / "articles" / f"{label}.json"
        with TemporaryDirectory() as out:
            result = apura.consolidate(article, profile, out=out, config={})
            manifest = json.loads(_read(Path(result.manifest_path)))
            markdown = _read(Path(result.markdown_path)) if result.markdown_path else ""
        keys = [line.partition(":")[0] for line in markdown.partition("\n---\n")[0].splitlines()]
        yield _name(label, [_read(article), _read(profile)]), [result.reason, manifest["states"], keys]


def distill():
    texts = {f"{number}.txt": cleaned.text for number, (_, cleaned, _) in enumerate(_articles())}
    texts["notes.md"] = _read(ROOT / "examples" / "corpus" / "notes" / "pilot-retrospective.md")
    with TemporaryDirectory() as corpus, TemporaryDirectory() as out:
        for file, text in texts.items():
            Path(corpus, file).write_text(text, encoding="utf-8", newline="\n")
        apura.distill_corpus(corpus, out=out, config={}, learnings_budget=0)
        for label, records in (("signals", read_signals(out)), ("learnings", read_learnings(out))):
            found = sorted((each.hash, sorted(ref.quote for ref in each.source_refs)) for each in records)
            yield _name(label, texts), found


def report():
    """Yield an evidence page and its templates: these pages are what a report keeps between runs."""
    name, cleaned, _ = next(_articles())
    for language in ("en", "pt"):
        yield f"{language} page of {name}", inspection_page(cleaned, lang=language)
    yield "templates", sorted(map(_read, ROOT.glob("src/apura/report/templates/evidence*")))


SAMPLES = {
    "language": language,
    "hygiene": hygiene,
    "gate": gate,
    "enrichment": enrichment,
    "runtime": runtime,
    "distill": distill,
    "report": report,
}
