"""Model-written pages with one plain sign of their author and date, or with none.

Real pages mostly declare their metadata, and the public sets rarely say that a page has none. These teach
the chooser Portuguese and Spanish bylines, and to answer null beside a masthead's date or a columnist.
"""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from html import escape
from random import Random
from typing import Any

from icu4py.messageformat import MessageFormat
from selectolax.lexbor import LexborHTMLParser

from training.portals.stories import Story, stories

_WORDS = {
    "pt": {
        "locale": "pt-BR|pt-BR|pt-PT|pt",
        "given": "Ana|João Pedro|Luíza|Caio|Maria da Graça|Tiago|Beatriz|Otávio|Renata|Zé Carlos|Ângela|Davi|"
        "Marcos|Juliana|Rafael|Camila|Sérgio|Larissa|Edson|Thaís|Wellington|Cristiane|Gilberto|Mariana|Vítor",
        "family": "Pimentel|da Rocha|dos Anjos|Queiroz Filho|de Sá|Nakano|Araújo Brito|do Amaral|Teixeira|"
        "Silva|Lima|Campos|Franco|Neves|Barbosa|Rossi|Schmitt|Matos|Prado|Leal|Fontes|Guimarães|Costa",
        "outlet": "Folha da Serra|Jornal do Porto Novo|O Litorâneo|n1|Correio do Mar|Portal Meio-Dia",
        "by": "Por |Por |Por: |por |Texto: |Reportagem de |Escrito por |||",
        "and": " e | e |, ",
        "role": "Repórter|Editora de Economia|Da Redação|Colaboradora|Enviado especial|Colunista|"
        "Repórter da Agência Litoral|Jornalista|Especial para o Correio|Correspondente|Da Reportagem Local",
        "place": "São Paulo|Rio de Janeiro|Belo Horizonte|Brasília|Lisboa|Recife|Boa Vista|São Luís|"
        "Vila Velha|Ribeirão Preto|Montes Claros|Ponta Grossa|São Carlos|Porto Seguro|Santa Rita",
        "action": "Seguir|Ver perfil|Compartilhar|Ouvir Notícia|Enviar e-mail|Todos os Textos|Salvar",
        "helper": "Traduzido por |Revisado por |Editado por |Tradução: |Edição de |Fotos de |Editor: ",
        "photo": "Foto: |Crédito: |Imagem: ",
        "published": "Publicado em |Publicado: |Postado em |Publicada em |||",
        "updated": "Atualizado em |Atualizada em |Última atualização: |atualizado |Modificado em ",
        "hour": " 08h30| às 14h05| 17:42| - 09h10|, 11:20||",
        "section": "Economia|Política|Cidades|Mercado Financeiro|Meio Ambiente|Mais Lidas|Últimas Notícias",
        "related": "Leia também: |Veja mais: |Saiba mais: |Relembre: |+ ",
        "event": "O contrato foi assinado em {}.|A audiência está marcada para {}, segundo o tribunal.",
    },
    "es": {
        "locale": "es|es-ES|es-MX|es-AR",
        "given": "Lucía|José Luis|Ximena|Álvaro|Ana Belén|Nicolás|Rocío|Juan de Dios|Pilar|Andrés|Inés|Iker|"
        "Carlos|Marta|Javier|Daniela|Ramón|Verónica|Gonzalo|Paula|Óscar",
        "family": "Barrenechea|del Olmo|de la Peña|Sáez Molina|Quiroga|de los Ríos|Núñez|García-Prieto|Soto|"
        "López|Vega|Herrera|Blanco|Cano|Ibáñez|Rojas|Martín|Ferrer",
        "outlet": "El Heraldo del Sur|La Voz de Levante|Diario Austral|info24|El Correo Andino|Hoy Norte",
        "by": "Por |Por |Por: |por |Texto: |Escrito por |||",
        "and": " y | y |, | / ",
        "role": "Redactora|Enviado especial|Jefe de Economía|Corresponsal|Periodista|Editor General",
        "place": "Madrid|Buenos Aires|Ciudad de México|Bogotá|Sevilla|Santiago de Chile",
        "action": "Seguir|Ver perfil|Compartir|Escuchar Noticia|Ver Biografía|Comentar|Guardar",
        "helper": "Traducido por |Revisado por |Editado por |Traducción: |Edición de |Fotos de ",
        "photo": "Foto: |Fotografía de |Imagen: ",
        "published": "Publicado el |Publicado: |Creada: |Fecha de publicación: |||",
        "updated": "Actualizado el |Actualizado: |Última actualización: |Act. |Modificado el ",
        "hour": " - 08:30| a las 14:05| 17:42 h|, 11:20 CET||",
        "section": "Economía|Política|Sociedad|Medio Ambiente|Lo Más Leído|Últimas Noticias|Firmas",
        "related": "Lee también: |Te puede interesar: |Más información: |Ver: |» ",
        "event": "El contrato se firmó el {}.|La vista se celebrará el {}, según el juzgado.",
    },
    "en": {
        "locale": "en|en-US|en-GB",
        "given": "Hannah|Tom|Priya|J. R.|Mary Beth|Oluwaseun|Daniel|Wei|Fiona|Marcus|Aoife|Sam",
        "family": "Whitlock|van der Berg|O'Rourke|Okafor|McAllister|Lindqvist|Reyes-Hall|de Vries|Tanaka",
        "outlet": "The Eastport Ledger|Northfield Post|Daily Beacon|wire7|The Coast Examiner|Trade Weekly",
        "by": "By |By |by |Written by |Words: |Reporting by ||",
        "and": " and | and |, | & ",
        "role": "Staff Writer|Business Editor|Senior Reporter|Political Correspondent|Contributor",
        "place": "London|New York|Leeds|San Francisco|Sydney|Dublin",
        "action": "Follow|View Profile|Share|Listen Now|Email|More Stories|Save Article",
        "helper": "Translated by |Reviewed by |Edited by |Fact checked by |Photos by |Editor: |Contact: ",
        "photo": "Photo: |Photograph by |Image: ",
        "published": "Published |Published: |Posted on |First published |||",
        "updated": "Updated |Last updated: |Updated on |Last modified ",
        "hour": " 8:30 am| at 14:05|, 5:42 PM| 11:20 GMT||",
        "section": "Business|Politics|Local News|Most Read|Latest Stories|Opinion",
        "related": "Read more: |Related: |See also: |Watch: |> ",
        "event": "The contract was signed on {}.|A hearing is set for {}, the court said.",
    },
}
# The models read a byline's words in any page, so other languages need no stories of their own.
_OTHER_BY = (
    "Von |von |Autor: |Autorin: |Autoren: |Text: |Geschrieben von |Verfasst von |Ein Beitrag von |Par |"
    "Auteur : |Écrit par |Publié par |Di |Scritto da |Door |Av |Автор: |Posted by |Author: "
)
_SYLLABLES = ("al", "be", "ca", "dor", "fi", "gue", "lo", "mar", "ná", "pe", "ris", "sel", "to", "vi", "zan")
_DATE_STYLES = ("long", "long", "full", "medium", "::yMMdd", "::yMMdd", "::yMMMd")


def pages(seed: int, count: int = 750) -> Iterator[dict[str, Any]]:
    rng = Random(seed)
    pools = {language: stories(language) for language in _WORDS}
    for number in range(count):
        language = ("pt", "es", "en")[number % 3]
        row = PageWriter(rng, language).page(*rng.sample(pools[language], 3))
        yield row | {"id": f"bylines/{number}", "site": f"bylines-{number % 60}", "lang": language}


def paragraphs_of(story: Story) -> list[str]:
    lines = (line.removeprefix("@ ").translate(str.maketrans("", "", "[*]")) for line in story.lines)
    return [line for line in lines if line[:1].isalnum()]


class PageWriter:
    def __init__(self, rng: Random, language: str) -> None:
        self.rng, self.words = rng, _WORDS[language]
        self.locale, self.outlet, self.style = (
            self.draw("locale"),
            self.draw("outlet"),
            rng.choice(_DATE_STYLES),
        )
        self.has_classes = rng.random() < 0.6

    def draw(self, kind: str) -> str:
        return self.rng.choice(self.words[kind].split("|"))

    def maybe(self, chance: float, text: str) -> str:
        return text if self.rng.random() < chance else ""

    def made_up_word(self) -> str:
        return "".join(self.rng.sample(_SYLLABLES, self.rng.randint(2, 3))).title()

    def person(self) -> str:
        """Some parts of names are made up on the spot, as real names are often in no list."""
        given, family = self.draw("given"), self.draw("family")
        first = self.maybe(0.15, self.made_up_word()) or given
        last = self.maybe(0.35, self.made_up_word()) or family
        return " ".join(filter(None, (first, self.maybe(0.15, self.draw("family")), last)))

    def element(self, tag: str, classes: str, text: str) -> str:
        label = f' class="{self.rng.choice(classes.split())}"' if self.has_classes else ""
        return f"<{tag}{label}>{text}</{tag}>" if text else ""

    def day(self, day: date, marked: float = 0.0) -> str:
        moment = datetime(day.year, day.month, day.day, 12)
        text = MessageFormat(f"{{d,date,{self.style}}}", self.locale).format({"d": moment})
        return self.maybe(marked, f'<time datetime="{day}">{text}</time>') or text

    def byline(self, authors: list[str]) -> str:
        forms = ("{}", "{}", "<b>{}</b>", '<a href="/p/7">{}</a>', '<a rel="author" href="/a/3">{}</a>')
        form = self.rng.choice(forms)
        names = [form.format(escape(name, quote=False)) for name in authors]
        joined = self.draw("and").join(filter(None, (", ".join(names[:-1]), names[-1])))
        role, place, action = self.draw("role"), self.draw("place"), self.draw("action")
        tails = [
            "",
            "",
            f", {self.outlet} — {place}",
            f", {role}",
            f" | {place}",
            f" - {role}",
            f"<br>{role}",
            f" / {self.outlet}",
            f", {self.outlet} {place[:2].upper()} — {place}",
            f" ({place})",
        ]
        if form != "{}":
            button = self.element("a", "author-link follow btn", action).replace("<a", '<a href="/u"', 1)
            tails += [f" {self.element('span', 'author-title job', role)} {self.maybe(0.6, button)}"] * 3
        by = self.maybe(0.25, self.rng.choice(_OTHER_BY.split("|"))) or self.draw("by")
        return by + joined + self.rng.choice(tails)

    def dateline(self, day: date) -> str:
        marked = self.rng.choice((0, 0, 0, 1))
        parts = [self.draw("published") + self.day(day, marked) + self.draw("hour")]
        if self.rng.random() < 0.35:
            later = day + timedelta(self.rng.choice((0, 1, 2, 30)))
            parts.insert(self.rng.random() < 0.85, self.draw("updated") + self.day(later, marked))
        return self.rng.choice((" | ", " · ", ". ", " ")).join(parts)

    def credits(self, authors: list[str], day: date | None) -> str:
        tag = self.rng.choice(("p", "div"))
        byline, dateline = self.byline(authors) if authors else "", self.dateline(day) if day else ""
        if byline and dateline and self.rng.random() < 0.3:
            return self.element(tag, "meta byline dados", byline + self.rng.choice((" | ", " — ")) + dateline)
        helper = self.maybe(
            0.2, self.draw("helper") + self.rng.choice(("{}", "<a>{}</a>")).format(self.person())
        )
        lines = [
            "".join(self.element(tag, "byline author autor firma", line) for line in (byline, helper)),
            self.element(tag, "date data", dateline),
        ]
        return "".join(lines[:: self.rng.choice((1, 1, -1))])

    def rivals(self, titles: list[str], today: date) -> str:
        """Other stories and readers' comments, with their own names and dates."""
        signed, dated, marked = (self.rng.choice((0, 1)) for _ in range(3))
        items = (
            f'<li><a href="/r/{n}">{escape(title)}</a> '
            + self.maybe(signed, self.element("span", "author name autor", self.person()))
            + self.maybe(dated, " " + self.day(today - timedelta(n), marked))
            for n, title in enumerate(titles[: self.rng.randint(1, 2)])
        )
        tag = self.rng.choice(("aside", "aside", "section", "div"))
        inner = f"<h3>{self.draw('section')}</h3><ul>{''.join(items)}</ul>"
        return self.element(tag, "sidebar related mais", inner)

    def related(self, title: str) -> str:
        """A link to another story, whose headline may begin with a name."""
        headline = self.maybe(0.7, f"{self.person()} {title.partition(' ')[2]}") or title
        label = self.rng.choice(("{}", "<strong>{}</strong>")).format(escape(self.draw("related")))
        return f'<p>{label}<a href="/r/9">{escape(headline)}</a></p>'

    def declarations(self, authors: list[str], day: date) -> str:
        """A head that states the date, and perhaps the authors, in one vocabulary only."""
        published, modified = f"{day}T09:30:00-03:00", str(day + timedelta(self.rng.choice((0, 2, 20))))
        if self.rng.random() < 0.4:
            return f'<meta property="article:published_time" content="{published}">' + self.maybe(
                0.5, f'<meta property="article:modified_time" content="{modified}">'
            )
        node: dict[str, Any] = {"@type": "NewsArticle", "datePublished": published}
        if self.rng.random() < 0.6:
            node["dateModified"] = modified
        if self.rng.random() < 0.6:
            node["author"] = [{"@type": "Person", "name": name} for name in authors]
        return f'<script type="application/ld+json">{json.dumps(node)}</script>'

    def page(self, story: Story, *others: Story) -> dict[str, Any]:
        rng = self.rng
        day = date(2015, 1, 1) + timedelta(rng.randrange(4400))
        today = day + timedelta(rng.choice((1, 3, 40, 400)))
        authors = sorted({self.person() for _ in range(rng.choice((0, 0, 1, 1, 1, 2, 2, 3)))})
        shown = day if rng.random() < 0.6 else None
        declared = self.maybe(0.25, self.declarations(authors, day))
        title = story.title
        if rng.random() < 0.3:
            title = rng.choice((f"{self.draw('place')}: {title}", f"{title} - {self.draw('place')}"))
        body = [f"<p>{escape(text)}</p>" for text in paragraphs_of(story)[: rng.randint(2, 7)]]
        event = self.draw("event").format(self.day(day + timedelta(rng.randint(-900, 90))))
        body.insert(rng.randint(1, len(body)), self.maybe(0.4, f"<p>{event}</p>"))
        body.insert(rng.randint(1, len(body)), self.maybe(0.35, self.related(others[0].title)))
        photo = (
            f'<figure><img src="/f.jpg"><figcaption>{self.draw("photo")}{self.person()}</figcaption></figure>'
        )
        menu = "".join(f'<li><a href="/{n}">{self.draw("section")}</a>' for n in range(rng.randrange(6)))
        masthead = f'<a href="/">{self.outlet}</a> {self.maybe(0.5, f"<div>{self.day(today, 0.5)}</div>")}'
        sign = rng.choice((" | ", " - ", " – ", " · "))
        head = rng.choice((title, *[title + sign + self.outlet] * 3, self.outlet + sign + title))
        html = (
            f"<html{self.maybe(0.85, f' lang={self.locale}')}><head><title>{escape(head)}</title>"
            + self.maybe(0.5, f'<meta property="og:site_name" content="{self.outlet}">')
            + declared
            + f"</head><body><header>{masthead}<nav><ul>{menu}</ul></nav></header><main><article>"
            + self.maybe(0.3, self.element("div", "kicker chapeu", self.draw("section")))
            + self.maybe(0.93, f"<h1>{escape(title)}</h1>")
            + self.maybe(0.4, f"<p>{escape(story.standfirst)}</p>")
            + self.credits(authors, shown)
            + self.maybe(0.3, photo)
            + f"<div>{''.join(body)}</div></article>"
            + self.maybe(0.7, self.rivals([other.title for other in others], today))
            + f"</main><footer>© {today.year} {self.outlet}</footer></body></html>"
        )
        url = f"https://{''.join(filter(str.isalnum, self.outlet.lower()))}.example/n/{rng.randrange(9999)}"
        gold = str(day) if shown or declared else None
        row = {"url": url, "html": html, "title": title, "authors": authors, "date": gold}
        return row | {"readability": self.extracted(title, authors, day if declared else None, body)}

    def extracted(self, title: str, authors: list[str], day: date | None, body: list[str]) -> dict[str, Any]:
        """As Readability.js gives a page: with the byline whole, and no date that the head did not state."""
        return {
            "title": self.maybe(0.7, title),
            "byline": LexborHTMLParser(self.byline(authors)).text() if authors else None,
            "publishedTime": day and f"{day}T09:30:00+0000",
            "content": f"<div>{''.join(body)}</div>",
        }
