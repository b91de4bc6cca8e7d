import gzip
import json
import random
import textwrap
import unicodedata
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import GERMAN

from benchmarks.accuracy.tricks import MANGLED, RECASED, UNDONE, swapping
from verifier.normalise import normalise

seeded = settings(derandomize=True, deadline=None, max_examples=150)

PROSE = (
    'I saw a copy of the report - all 40 pages - on Monday. It says "Costs rose by 3%" and, '
    "in part 2. of the annex, that Zoë's well-known café can't pay + won't try. See item # 4 if x > 1."
)
STORY = (
    "On Monday I walked with Dr. Okafor to the old mill, where the BBC was filming. It's a quiet place, "
    "and people still fish in the little river below it. We didn't stay long, since the light was failing "
    "by 5 p.m. and the last train to London would not wait. Will I go again? I think I will."
)
TWINS = dict(zip("acdeijopsxyCIMSZ", "асԁеіјорѕхуСІМЅΖ", strict=True))
INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad\u202e\u034f\ufe0f\U000e0041\ud800\x00"
RUSSIAN = "а я с утра у моря и о нём не сор рассказ хорошо Москва Он В ухо".split()  # noqa: SIM905
GREEK = "ο η και το καιρός είναι καλός Αθήνα ΚΑΙ να από ότι".split()  # noqa: SIM905
AWKWARD = [
    *"*_`~#>-+|[]()'\"“’´.,:!&;% \n\r\taIеοαπб1é\u0301\u200b\u00a0\ud800•…Ã©â€",
    *[
        "```",
        "](http://a)",
        "&amp;",
        "amp;",
        "&lt;",
        "n't",
        "Sure! Here is it: ",
        "\x1b[0m",
        "word",
        "\\",
        "[a]: /b",
    ],
    *"ıİ\u2800\u200a\u202e\u0332‚",
    *["THE CAT ", "Of It ", "  ", "---\na: b\n"],
]


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("cafÃ© â€œopenâ€\x9d", 'café "open"'),
        ("ﬁne\u00a0ｔｅｘｔ…", "fine text..."),
        ("“It’s”, it´s ``so''", '"It\'s", it\'s "so"'),
        ("a — b – c - d", "a — b – c - d"),
        ("Well , it is n't ( yet ) John 's .", "Well, it isn't (yet) John's."),
        ("It fell .5 points ... twice", "It fell .5 points ... twice"),
        ("salt &amp;amp; pepper", "salt & pepper"),
        ("a\r\n\tb\u2028c\f", "a b c"),
        ("# Title\n\n**Bold**, _slanted_ and `code`", "Title Bold, slanted and code"),
        ("Needs:\n- eggs\n  - six\n* milk\n• tea\n\n---\n\n1. Stir", "Needs: eggs six milk tea 1. Stir"),
        ("> Quoted [page](https://example.org/a_b)", "Quoted page"),
        ("| a | b |\n|---|:-:|\n| 1 | 2 |", "a b 1 2"),
        ("```python\nsnake_case_name\n```", "snake_case_name"),
        ("Sure! Here is the essay:\n\nRain fell.", "Rain fell."),
        ("Here is the thing: rain fell.", "Here is the thing: rain fell."),
        ("Sure, rain fell. Here is why: clouds.", "Sure, rain fell. Here is why: clouds."),
        ("І think Ιt is Ӏan", "I think It is Ian"),
        ("thе саt аnd а сор", "the cat and a cop"),
        ("whαt α dαy to hανe", "what a day to have"),
        ("Buy these.\n- eggs\n- tea", "Buy these. eggs tea"),
        ("pre-\nand post-\nwar", "pre- and post-war"),
        (" \u200b\n", ""),
    ],
)
def test_brings_raw_text_to_the_cleaned_form(raw, clean):
    assert normalise(raw) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Größe, Ärger, œuvre, façade, Søren, Łódź, Yıldırım",
        "TNFα and NF-κB act within 5 μm, at α = 0.05",
        "The sign on the old door said у нас обед and nothing else",
        "Он купил iPhone с Android, а я нет.",
        "今天天气很好",
    ],
)
def test_leaves_other_languages_and_symbols_alone(text):
    assert normalise(text) == text


@seeded
@given(st.text() | st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join))
def test_is_idempotent_and_gives_one_encodable_line(text):
    once = normalise(text)
    assert normalise(once) == once
    assert once.encode().decode() == " ".join(once.split())


@seeded
@given(st.randoms(use_true_random=True), st.floats(0, 1), st.floats(0, 1))
def test_undoes_lookalikes_and_invisible_characters(rng, swapped, hidden):
    disguised = "".join(
        (TWINS.get(letter, letter) if rng.random() <= swapped else letter)
        + (rng.choice(INVISIBLE) if rng.random() < hidden else "")
        for letter in PROSE
    )
    assert normalise(disguised) == PROSE


@seeded
@given(st.lists(st.sampled_from(RUSSIAN)) | st.lists(st.sampled_from(GREEK)))
def test_leaves_russian_and_greek_alone(words):
    assert normalise(" ".join(words)) == " ".join(words)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wrapping_changes_nothing(line_end):
    for width in range(10, 100):
        assert normalise(line_end.join(textwrap.wrap(PROSE, width))) == PROSE


def test_decomposed_accents_change_nothing():
    assert normalise(unicodedata.normalize("NFD", PROSE)) == PROSE


@pytest.mark.parametrize(
    ("unit", "clean"), [("a", "a"), ("aо", "ao"), ("😀", "😀"), ("?!", "?!"), ("天", "天")]
)
def test_a_text_without_spaces_is_kept_whole(unit, clean):
    assert normalise(unit * 100_000) == clean * 100_000


def test_a_pile_of_combining_marks_is_cut_short():
    assert len(normalise("x" + "\u0301\u0316" * 100_000)) == 31


def test_is_the_identity_on_nearly_all_training_text():
    files = sorted((Path(__file__).parents[2] / "shared/corpus/train").glob("*.jsonl.gz"))
    if not files:
        pytest.skip("needs the training corpus in ../shared")
    texts = []
    for path in files:
        with gzip.open(path) as file:
            texts += [json.loads(line)["text"] for line in islice(file, 30)]
    assert sum(normalise(text) == text for text in texts) >= 0.98 * len(texts)


@pytest.mark.parametrize("name", UNDONE)
@pytest.mark.parametrize("seed", range(3))
def test_undoes_a_disguise_exactly(name, seed):
    assert normalise(UNDONE[name](STORY, random.Random(seed))) == STORY


@pytest.mark.parametrize("name", ["dotless i", "hair spaces inside words", "letter-spacing"])
def test_undoes_a_disguise_of_german(name):
    assert normalise(UNDONE[name](GERMAN, random.Random(0))) == GERMAN


@pytest.mark.parametrize("name", RECASED)
def test_restores_sentences_names_and_acronyms(name):
    assert normalise(RECASED[name](STORY, random.Random(0))) == STORY


def test_restores_german_nouns():
    text = "Die kleine Bücherei am Marktplatz öffnet selten, weil der Gemeinde auf der Straße das Geld fehlt."
    assert normalise(text.upper()) == text


def test_a_passage_in_capitals_takes_its_names_from_the_rest():
    opening = "We keep a goat named Pepper, who eats all that the garden has to offer her. " * 8
    passage = f"{STORY} Then Pepper ate it."
    assert normalise(opening + passage.upper()) == opening + passage


def test_undoes_small_capitals():
    small = swapping("abcdefghijklmnoprstuvwy", "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏ")
    assert normalise(small(STORY, random.Random(0))) == STORY


@pytest.mark.parametrize(
    "text",
    [
        f"THE STATE OF THE HARBOUR {STORY} DO NOT FEED THE BIRDS ON THE PIER. See How To Mend A Net.",
        "The NATO and EU talks in the US, at UNESCO and the WHO, ended.",
        "Ana Van Dyke, Luis De Souza, Mary Ann Field, John Di Marco, Kim Lee, Jo Park and Eve Stone came.",
        "Kapıyı açtı ve dışarı çıktı. Yarın sabah kırmızı arabayı alıp pazara gidecek.",
        "Yarın sabah kırmızı arabayı alıp pazara gidecek ve sonra eve gelecek.",
        "Bakı Azərbaycanın paytaxtıdır və Xəzər dənizinin sahilində yerləşir.",
        "In Aydın we drank rakı with Mr. Kılıç, and it was the best night of the trip.",
        "Her naïve fiancé left his résumé at the café, with a crème brûlée on top of it.",
        "Mâine dimineață mergem la piață să cumpărăm mere și pâine pentru că în casă nu mai este nimic.",
        "The tools McIntyre likes are OpenID, myIndex and getItem, and I use them.",
        "Call f[i](x), then match \\d\\.\\d with \\(a\\) and \\[b\\].",
    ],
)
def test_what_only_resembles_a_disguise_stays(text):
    assert normalise(text) == text


def test_typographic_thin_spaces_stay_spaces():
    text = "Dr.\u2009Lee paid 10\u202f000 for a\u2009way in\u2009to the\u2009old mill\u200a—\u200aand left."
    assert normalise(text) == "Dr. Lee paid 10 000 for a way in to the old mill — and left."


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("---\ntitle: Rain\ntags:\n  - wet\n---\n\nIt fell.", "It fell."),
        ("---\nRain fell all day.\n---\nThen it stopped.", "Rain fell all day. Then it stopped."),
        ("In 1999\\. Wet\\! A \\- B, snake\\_case \\[2\\].", "In 1999. Wet! A - B, snake_case [2]."),
        (
            "See [the map][m] and [Rome](https://a.org/Rome_(city) 'T').[^1]\n\n[m]: https://a.org",
            "See the map and Rome.",
        ),
        ("# Rain\n\n![][pic]\n\nIt fell.\n\n[pic]: <data:image/svg+xml;base64,AAAA>", "Rain It fell."),
        ("    Indented, with [notes](notes.md).\n\n1. One\n2. Two", "Indented, with notes. 1. One 2. Two"),
    ],
)
def test_pasted_markdown_gives_its_visible_words(raw, clean):
    assert normalise(raw) == clean


@pytest.mark.parametrize(
    "hiding", ["---\nnote: |\n  {}\n  {}\n---\nHi.", "![{} {}](a.png)", '[a]: /b "{} {}"']
)
def test_an_essay_cannot_hide_in_markdown(hiding):
    half = STORY[:240]
    assert normalise(hiding.format(half, half)).count(half.strip()) == 2


@settings(seeded, max_examples=60)
@given(st.lists(st.sampled_from([*(UNDONE | RECASED | MANGLED).values()]), max_size=3), st.integers(0, 999))
def test_is_idempotent_under_any_disguises(tricks, seed):
    text, rng = STORY, random.Random(seed)
    for trick in tricks:
        text = trick(text, rng)
    once = normalise(text)
    assert normalise(once) == once
