"""HTML and Markdown."""

import cssselect2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from made_up_files import apparatus, one

from verifier.documents.selectors import compile_selectors

SHEET = """<style>
#loud { display: inline } .gone { display: none } p > .pale { color: #FFF } .sure { display: none !important }
@media print { .screen { display: none } } @media screen { .small { font-size: 0.1em } }
p::before { display: none } p:no-such-thing { display: none }
:has(:hover), [*|title], p :has(:focus), p ~ p { color: inherit }
</style>"""


@pytest.mark.parametrize(
    "hiding",
    [
        "hidden",
        "class=gone",
        "class=pale",
        "class=small",
        'class=sure style="display: inline"',
        'style="visibility: hidden"',
        'style="opacity: 0"',
        'style="display: inline-block; transform: scale(0)"',
        'style="color: transparent"',
        'style="color: black; background: rgb(0, 0, 0)"',
        'style="font: 0/0 a"',
        'style="position: absolute; left: -9999px"',
        'style="height: 0; overflow: hidden"',
    ],
)
def test_hidden_text_is_left_out_and_counted(hiding):
    found = one("a.html", f"{SHEET}<p>Seen. <span {hiding}><b>Unseen.</b> </span>Seen too.")
    assert (found.text, found.hidden_characters) == ("Seen. Seen too.", 7)


@pytest.mark.parametrize(
    "page",
    [
        "<p><span id=loud class=gone>Seen.</span>",
        "<p class=screen>Seen.",
        '<body bgcolor="navy"><p><span class=pale>Seen.</span>',
        '<p style="background: url(night.png)"><span class=pale>Seen.</span>',
        '<link rel="stylesheet" href="dark.css"><p><span class=pale>Seen.</span>',
        '<p style="font-size: 0"><span style="font-size: 16px">Seen.</span>',
        '<p style="width: 5%; overflow: hidden">Seen.',
        "<title>No</title><script>no()</script><!-- no --><body></body></html>Seen.",
        "<dialog>No.</dialog><dialog open>Seen.</dialog>",
    ],
)
def test_text_that_a_browser_shows_is_read(page):
    assert one("a.html", SHEET + page).text == "Seen."


COMPOUNDS = [
    *("i", "b", "*", "b:first-of-type", ":nth-last-of-type(odd)", ":only-of-type", ":not(i ~ b, b b)"),
    *(":is(b + i)", ":has(b)", ":has(> i)", "i:has(+ b)", ":has(~ i)"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["<i>", "<b>", "</i>", "</b>", "<i></i>", "<b></b>"]), min_size=6, max_size=25),
    st.lists(st.tuples(st.sampled_from(" >+~"), st.sampled_from(COMPOUNDS)), min_size=1, max_size=3),
)
def test_selectors_match_what_the_librarys_own_do(tags, steps):
    source = "i" + "".join(map("".join, steps))
    root = cssselect2.ElementWrapper.from_html_root(etree.HTML("<p>" + "".join(tags)))
    [ours] = compile_selectors(source)
    assert list(filter(ours.test, root.iter_subtree())) == list(root.query_all(source))


def test_long_chains_of_combinators_do_not_backtrack():
    sheet = f"<style>h1 {'~ p ' * 8}, h1 {'div ' * 8}, p:is(h1 {'~ p ' * 8}) {{ display: none }}</style>"
    found = one("a.html", sheet + "<div>" * 60 + "<p>Seen." * 500)
    assert found.text.count("Seen.") == 500


def test_html_structure():
    found = one(
        "a.html",
        "<h1>Tides</h1><p>One\n <i>two</i><sup><a href='#n'>1</a></sup><br>three&nbsp;&amp;"
        "<ol start=3><li><p>Item</ol><blockquote>Hers.</blockquote>"
        "<pre>a\n  b</pre><table><tr><td>High<td>Low</table>",
    )
    assert found.text.startswith("Tides\n\nOne two\nthree\xa0&\n\n3. Item\n\n")
    assert apparatus(found) == [
        ("heading", "Tides"),
        ("quotation", "Hers."),
        ("code", "a\n  b"),
        ("table", "High\n\nLow"),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("---\ntitle: Tides\n---\n\nProse.", "Prose."),
        ("[Rye](https://a.b/Rye_(town)), [ref][1], [t](n.md 'T')[^2]\n\n[1]: https://a.b", "Rye, ref, t"),
        ("In 1999\\. Fine\\! a\\_b\n\n![][i]\n\n[i]: <data:image/svg+xml;base64,AAAA>", "In 1999. Fine! a_b"),
        ("It cost $5, then $6, as 2 < 3.", "It cost $5, then $6, as 2 < 3."),
        ("\tAn indented paragraph.\n\n1. One\n2. Two", "An indented paragraph.\n\n1. One\n\n2. Two"),
        ("Seen. <span hidden>Unseen.</span><!-- Unseen. -->", "Seen."),
    ],
)
def test_markdown_as_it_is_rendered(source, text):
    found = one("a.md", source)
    assert (found.text, list(found.apparatus)) == (text, [])


def test_markdown_structure():
    source = "# Tides\n\nProse[^1], $x^2$.\n\n> Hers.\n\n```\nrun()\n```\n\n|a|b|\n|-|-|\n\n[^1]: A note."
    assert apparatus(one("a.md", source)) == [
        ("heading", "Tides"),
        ("formula", "x^2"),
        ("quotation", "Hers."),
        ("code", "run()"),
        ("table", "a\n\nb"),
        ("footnote", "1. A note."),
    ]


PIECES = [
    "seen",
    " ",
    "<br>",
    "<p>",
    "<h2>",
    "</h2>",
    "<pre>",
    "</pre>",
    "<td>",
    "<i hidden>gone</i>",
    "<ol><li>",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_every_seen_word_is_kept_and_ranges_lie_in_order_on_text(pieces):
    found = one("a.html", "".join(pieces))
    assert found.text.count("seen") == pieces.count("seen")
    assert found.hidden_characters == 4 * pieces.count("<i hidden>gone</i>")
    bounds = [0, *(bound for each in found.apparatus for bound in (each.start, each.end)), len(found.text)]
    assert bounds == sorted(bounds)
    assert all(text and text == text.strip() for _, text in apparatus(found))
