"""Which texts are too mangled to judge. The prose is model-written."""

import random

import pytest
from made_up import GERMAN, PROSE, result

from benchmarks.accuracy.tricks import MANGLED
from verifier.normalise import normalise
from verifier.verdicts.screening import why_not_prose

LETTER = (
    "[Your Name] [Your Address] [City, State, ZIP Code] [Date] Dear [Hiring Manager's Name], I am writing to "
    "apply for the post of [Job Title] at [Company Name]. In my time at [Previous Employer] I led a small "
    "team, and I would be glad to bring that to you. Sincerely, ____________ [Your Name]"
)
JUDGED = [
    ("en", LETTER),
    (
        "en",
        "In my opinon studens shoud have longer vacation becuase they are tierd of the scool. When I was in "
        "my contry we dont have alot of homwork and evry body was happy. My frend allways say that the "
        "teachers is not understand us, but I thing they try there best and we need to lisen them more.",
    ),
    (
        "en",
        "The p53 and IL-6 assays used qPCR on an x86 host with IPv6 and utf8mb4 logs. Phosphorylation of the "
        "cytosolic kinase was downregulated in hepatocytes, whereas immunoblotting showed that the "
        "ubiquitinated isoform persisted for 24h in all of the knockdown lines that we had prepared.",
    ),
    ("de", GERMAN),
    (
        "es",
        "Los vecinos llevaban semanas pidiendo que arreglaran las farolas, pero nadie contestaba sus cartas. "
        "Cuando llegaron los técnicos, descubrieron que los cables estaban mordidos y que habría que "
        "cambiarlos todos. Las obras terminarán antes de las fiestas, según dijeron ayer los concejales.",
    ),
    ("zh", "我们昨天去了河边的老磨坊。那里很安静,还有人在钓鱼。天快黑了,我们只好坐最后一班火车回家。"),
    ("ja", "昨日は川のそばの古い水車小屋へ行きました。とても静かで、まだ釣りをしている人がいました。"),
    ("hi", "कल हम नदी के पास पुरानी चक्की देखने गए। वहाँ बहुत शांति थी और कुछ लोग मछली पकड़ रहे थे।"),
    ("ar", "ذهبنا أمس إلى الطاحونة القديمة قرب النهر، وكان المكان هادئا وبعض الناس يصطادون السمك."),
]


@pytest.mark.parametrize("name", MANGLED)
def test_text_past_repair_is_undecided_however_human_it_scores(name):
    found = result(-20, MANGLED[name](PROSE[:900], random.Random(0)))
    assert (found.verdict, found.reason.startswith("not prose")) == ("undecided", True)


@pytest.mark.parametrize(("language", "text"), JUDGED, ids=range(len(JUDGED)))
def test_templates_typos_jargon_and_other_languages_are_judged(language, text):
    assert why_not_prose(normalise(text), language) is None
