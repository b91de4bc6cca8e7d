"""Cover sheets and reference lists around a text. All are model-written, and name no person or work."""

import random
import textwrap
from collections.abc import Callable, Sequence
from io import BytesIO

import docx

REFERENCE_COUNT = 12
TITLES = (
    "Reading the Evidence: A Short Study",
    "What can be learned from a single case?",
    "Notes on change and continuity in the everyday life of a small town",
)
COVERS = (
    "University of Exampleton|Faculty of Arts|{title}|Name: Student Name|Student ID: 00000000"
    "|Module: EX101 Academic Writing|Date: 3 March 2025|Word count: 500",
    "{title}|Student Name|Department of Examples, Sample College|EX 101: First-Year Writing"
    "|Dr. Instructor Name|March 3, 2025",
    "Student Name|Professor Placeholder|English 101|3 March 2025|{title}",
    "ASSIGNMENT COVER SHEET|Candidate number: 0000|Tutor: Tutor Name|Essay title: {title}"
    "|I declare that this assignment is my own work, "
    "and that every source that I used is acknowledged in it.|Signed: Student Name|Date: 03/03/202"
    "5",
    "Universität Musterstadt|Institut für Beispiele|Hausarbeit|{title}|vorgelegt von|Vorname Nachname"
    "|Matrikelnummer: 000000|Musterweg 1, 00000 Musterstadt|Abgabedatum: 03.03.2025",
    "Université d'Exemple|Faculté des lettres|{title}|Présenté par Prénom Nom"
    "|Sous la direction de Prénom Nom|Année universitaire 2024-2025",
    "Universidad de Ejemplo|{title}|Alumno: Nombre Apellido|Asignatura: Redacción académica"
    "|3 de marzo de 2025",
)  # fmt: skip
STYLES = {
    "APA": (
        "{a}, {i}. {j}., & {b}, {j}. ({year}). {work}. Journal of {field}, {volume}({issue}), {pages}. https://doi.org/10.0000/ex.{year}.{volume"
        "}",
        "{a}, {i}. ({year}). {work} (2nd ed.). Example Press.",
        "Office for {field}. (n.d.). {work}. Retrieved March 3, 2025, from https://example.org/{volume}",
    ),
    "MLA": (
        '{a}, Firstname. "{Work}." {field} Quarterly, vol. {volume}, no. {issue}, {year}, pp. {pages}.',
        "{a}, Firstname, and Othername {b}. {Work}. Sample House, {year}.",
    ),
    "Harvard": (
        "{a}, {i}. and {b}, {j}. ({year}) '{work}', {field} Review, {volume}({issue}), pp. {pages}.",
        "{a}, {i}. ({year}) {work}. Exampleton: Sample House.",
    ),
    "IEEE": ('[{n}] {i}. {a} and {j}. {b}, "{work}," Trans. {field}, vol. {volume}, pp. {pages}, {year}.',),
    "Vancouver": ("{n}. {a} {i}{j}, {b} {j}. {work}. J {field}. {year};{volume}({issue}):{pages}.",),
    "German": (
        "{a}, Vorname ({year}): {work}. In: Zeitschrift für {field} {volume}, S. {pages}.",
        "{a}, Vorname/{b}, Vorname: {work}, Musterstadt {year}.",
    ),
    "French": ("{A}, Prénom, « {work} », Revue de {field}, n° {volume}, {year}, p. {pages}.",),
}  # fmt: skip
HEADINGS = ("References", "Works Cited", "Bibliography", "Literaturverzeichnis", "Références", None)
_SURNAMES = ("Author", "Writer", "Surname", "Lastname", "Placeholder", "Sample-Name")
_FIELDS = ("Examples", "Sample Studies", "Applied Illustration")
_WORKS = (
    "A study of examples",
    "How samples are chosen and why it matters for the people who use them",
    "The limits of illustration: Evidence from a survey of placeholders",
    "Do templates help? A review",
    "Über die Rolle von Beispielen in der Lehre",
    "La place de l'exemple dans les manuels de la fin du siècle",
    "El uso de los ejemplos en la escuela",
)

# The lines of a cover, the paragraphs of a text, and the lines of a reference list.
Parts = tuple[Sequence[str], Sequence[str], Sequence[str]]


def cover(template: str, rng: random.Random) -> list[str]:
    return template.format(title=rng.choice(TITLES)).split("|")


def references(templates: Sequence[str], rng: random.Random) -> list[str]:
    def entry(number: int) -> str:
        (a, b), (i, j), work = rng.sample(_SURNAMES, 2), rng.sample("ABCDE", 2), rng.choice(_WORKS)
        page, volume, year = rng.randint(1, 400), rng.randint(1, 60), rng.randint(1980, 2024)
        return rng.choice(templates).format(
            n=number, a=a, A=a.upper(), b=b, i=i, j=j, work=work, Work=work.title(), year=year, volume=volume,
            issue=rng.randint(1, 4), pages=f"{page}–{page + 19}", field=rng.choice(_FIELDS),
        )  # fmt: skip

    return [entry(number + 1) for number in range(REFERENCE_COUNT)]


def wrap(
    text: str,
    rng: random.Random,
    covers: Sequence[str] = COVERS,
    styles: Sequence[Sequence[str]] = tuple(STYLES.values()),
) -> Parts:
    heading, entries = rng.choice(HEADINGS), references(rng.choice(styles), rng)
    paragraphs = [line for line in text.splitlines() if line.strip()]
    return cover(rng.choice(covers), rng), paragraphs, [heading, *entries] if heading else entries


def _hard_wrapped(parts: Parts) -> str:
    front, body, back = (
        [textwrap.fill(each, 72, break_long_words=False, break_on_hyphens=False) for each in part]
        for part in parts
    )
    return "\n\n".join(["\n".join(front), *body, "\n".join(back)])


LAYOUTS: dict[str, Callable[[Parts], str]] = {
    "a line each": lambda parts: "\n".join(line for part in parts for line in part),
    "blank lines": lambda parts: "\n\n".join(line for part in parts for line in part),
    "hard-wrapped": _hard_wrapped,
}


def as_docx(parts: Parts, has_page_breaks: bool) -> bytes:
    """Typed in the default style, so that the file's structure gives nothing away."""
    document, file = docx.Document(), BytesIO()
    for number, part in enumerate(parts):
        for at, line in enumerate(part):
            begins_page = has_page_breaks and number > 0 and at == 0
            document.add_paragraph(line).paragraph_format.page_break_before = begins_page
    document.save(file)
    return file.getvalue()
