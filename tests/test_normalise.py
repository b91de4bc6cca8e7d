import gzip
import json
import textwrap
import unicodedata
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.normalise import normalise

seeded = settings(derandomize=True, deadline=None, max_examples=150)

PROSE = (
    'I saw a copy of the report - all 40 pages - on Monday. It says "Costs rose by 3%" and, '
    "in part 2. of the annex, that Zoë's well-known café can't pay + won't try. See item # 4 if x > 1."
)
TWINS = dict(zip("acdeijopsxyCIMSZ", "асԁеіјорѕхуСІМЅΖ", strict=True))
INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad\u202e\u034f\ufe0f\u3164\U000e0041\ud800\x00"
RUSSIAN = "а я с утра у моря и о нём не сор рассказ хорошо Москва Он В ухо".split()  # noqa: SIM905
GREEK = "ο η και το καιρός είναι καλός Αθήνα ΚΑΙ να από ότι".split()  # noqa: SIM905
AWKWARD = [
    *"*_`~#>-+|[]()'\"“’´.,:!&;% \n\r\taIеοαπб1é\u0301\u200b\u00a0\ud800•…Ã©â€",
    *["```", "](http://a)", "&amp;", "amp;", "&lt;", "n't", "Sure! Here is it: ", "\x1b[0m", "word"],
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
def test_undoes_lookalikes_and_invisible_characters(random, swapped, hidden):
    disguised = "".join(
        (TWINS.get(letter, letter) if random.random() <= swapped else letter)
        + (random.choice(INVISIBLE) if random.random() < hidden else "")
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
