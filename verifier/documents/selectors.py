"""CSS selectors that remember what they found among an element's siblings and ancestors.

cssselect2's own look through them all again, for each element and at each step.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache
from math import inf
from types import SimpleNamespace
from typing import Any

from cssselect2 import ElementWrapper, SelectorError, parser
from cssselect2.compiler import CompiledSelector

_Test = Callable[[ElementWrapper], bool]
_LISTS = (parser.NegationSelector, parser.MatchesAnySelector, parser.SpecificityAdjustmentSelector)
_PSEUDO_CLASSES = (parser.PseudoClassSelector, parser.FunctionalPseudoClassSelector)


def compile_selectors(prelude: Any) -> Iterator[CompiledSelector]:
    for parsed in parser.parse(prelude):
        try:
            selector = CompiledSelector(parsed)
        except (NotImplementedError, SyntaxError):  # what it raises for [*|name] and for :has(:hover)
            continue
        selector.test = _test_of(parsed.parsed_tree)
        yield selector


def _test_of(tree: Any) -> _Test:
    if isinstance(tree, parser.CombinedSelector):
        return _combined(tree)
    if isinstance(tree, parser.CompoundSelector):
        tests = list(map(_test_of, tree.simple_selectors))
        return tests[0] if len(tests) == 1 else lambda node: all(test(node) for test in tests)
    if isinstance(tree, _LISTS):
        tests = [_test_of(each.parsed_tree) for each in tree.selector_list]
        is_negated = isinstance(tree, parser.NegationSelector)
        return lambda node: any(test(node) for test in tests) != is_negated
    if isinstance(tree, parser.RelationalSelector):
        tests = list(map(_has, tree.selector_list))
        return lambda node: any(test(node) for test in tests)
    if isinstance(tree, _PSEUDO_CLASSES) and tree.name.endswith("of-type"):
        return _of_type(tree)
    plain: _Test = CompiledSelector(parser.Selector(parser.CompoundSelector([tree]))).test
    return plain


def _has(relative: Any) -> _Test:
    test = _test_of(relative.selector.parsed_tree)

    @cache
    def matches(parent: ElementWrapper) -> dict[int, None]:
        """The children's indexes, in order."""
        return dict.fromkeys(child.index for child in parent.iter_children() if test(child))

    @cache
    def holds_one(node: ElementWrapper) -> bool:
        return any(test(child) or holds_one(child) for child in node.iter_children())

    relations: dict[str, _Test] = {
        " ": holds_one,
        ">": lambda node: bool(matches(node)),
        "+": lambda node: node.parent is not None and node.index + 1 in matches(node.parent),
        "~": lambda node: node.parent is not None and node.index < next(reversed(matches(node.parent)), -1),
    }
    return relations[relative.combinator]


def _of_type(selector: Any) -> _Test:
    """:first-of-type is :first-child among the siblings with its tag, and so on."""
    if any(token.type == "ident" and token.value == "of" for token in getattr(selector, "arguments", ())):
        raise SelectorError("only :nth-child takes a selector")
    as_child = copy(selector)
    as_child.name = selector.name.replace("of-type", "child")
    test = _test_of(as_child)

    @cache
    def places(parent: ElementWrapper) -> list[SimpleNamespace]:
        by_tag: defaultdict[str, list[Any]] = defaultdict(list)
        found = []
        for child in parent.etree_children:
            found.append(SimpleNamespace(index=len(by_tag[child.tag]), etree_siblings=by_tag[child.tag]))
            by_tag[child.tag].append(child)
        return found

    return lambda node: test(node if node.parent is None else places(node.parent)[node.index])


def _combined(tree: Any) -> _Test:
    left, right = _test_of(tree.left), _test_of(tree.right)

    @cache
    def is_or_is_inside(node: ElementWrapper | None) -> bool:
        return node is not None and (left(node) or is_or_is_inside(node.parent))

    @cache
    def first_match(parent: ElementWrapper) -> float:
        return next((child.index for child in parent.iter_children() if left(child)), inf)

    relations: dict[str, _Test] = {
        " ": lambda node: is_or_is_inside(node.parent),
        ">": lambda node: node.parent is not None and left(node.parent),
        "+": lambda node: node.previous is not None and left(node.previous),
        "~": lambda node: node.parent is not None and first_match(node.parent) < node.index,
    }
    is_related = relations[tree.combinator]
    return lambda node: right(node) and is_related(node)
