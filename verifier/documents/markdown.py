"""The text of a Markdown file, as it is rendered."""

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from verifier.documents.archives import Allowance
from verifier.documents.plain import plain_text
from verifier.documents.seen import Seen
from verifier.documents.webpage import read_markup


class _Renderer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """No link is followed, and one that is refused would stay in the text with its address."""
        return True

    def normalizeLink(self, url: str) -> str:
        return ""


def read(data: bytes, _: Allowance) -> Seen:
    # People indent their paragraphs far more often than they write code without a fence.
    renderer = _Renderer("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    renderer.use(front_matter_plugin).use(footnote_plugin, inline=False, always_match_refs=True)
    renderer.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    renderer.add_render_rule("footnote_ref", lambda *_: "")
    return read_markup(renderer.render(plain_text(data)))
