"""Makes small files of each kind, and reads them. All prose here is model-written."""

import io
import zipfile

from fpdf import FPDF

from verifier.documents import Document, Fault, read_bytes

PARAGRAPHS = [
    "The café by the harbour opens at six, and its well-known owner sells rolls to the night shift.",
    'She calls them "my regulars", for example when the inspector asks who eats so early; nobody minds.',
]
PROSE = "\n\n".join(PARAGRAPHS)
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def read(name, content, **options):
    return list(read_bytes(name, content if isinstance(content, bytes) else content.encode(), **options))


def one(name, content):
    [document] = read(name, content)
    assert isinstance(document, Document), document
    return document


def fault(name, content, **options):
    [found] = read(name, content, **options)
    assert isinstance(found, Fault), found
    assert found.message.startswith(name)
    return found.message


def apparatus(document):
    return [(each.kind, document.text[each.start : each.end]) for each in document.apparatus]


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return saved.getvalue()


def docx_of(body, styles="", numbering="", namespace=WORD):
    def part(tag, inside):
        return f'<w:{tag} xmlns:w="{namespace}" xmlns:m="math" xmlns:x="other">{inside}</w:{tag}>'

    def relations(**targets):
        links = "".join(f'<Relationship Type="r/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{links}</Relationships>"

    return zip_of(
        {
            "_rels/.rels": relations(officeDocument="/word/document2.xml"),
            "word/_rels/document2.xml.rels": relations(styles="styles.xml", numbering="numbering.xml"),
            "word/document2.xml": part("document", f"<w:body>{body}</w:body>"),
            "word/styles.xml": part("styles", styles),
            "word/numbering.xml": part("numbering", numbering),
        }
    )


def odt_of(body, styles=""):
    names = {"office": "office", "text": "text", "style": "style", "table": "table", "draw": "drawing"}
    names |= {"fo": "xsl-fo-compatible", "svg": "svg-compatible"}
    spaces = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in names.items())
    text = f"<office:body><office:text>{body}</office:text></office:body>"
    styles = f"<office:styles>{styles}</office:styles>"
    return zip_of(
        {
            "content.xml": f"<office:document-content {spaces}>{text}</office:document-content>",
            "styles.xml": f"<office:document {spaces}>{styles}</office:document>",
        }
    )


def new_pdf():
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=10)
    return pdf


def pdf_of(*pages, password=None):
    """Each page is a list of lines, and an empty one leaves a gap."""
    pdf = new_pdf()
    if password:
        pdf.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        pdf.add_page()
        pdf.rect(5, 5, 20, 2, "F")
        for index, line in enumerate(lines):
            if line:
                pdf.text(72, 90 + 13 * index, line)
    return bytes(pdf.output())
