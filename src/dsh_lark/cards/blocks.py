"""A parser that finds Markdown's blocks in linear time and memory, which two of the library's own rules do not."""

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock


def block_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference", "text_join"])
    parser.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    parser.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "blockquote", "list"]})
    return parser


def _table(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    """One token for the whole table. The library makes three for each cell, after filling short rows with more."""
    if not (found := rules_block.table(state, start, limit, True)) or silent:
        return found
    end, interrupters = start + 2, state.md.block.ruler.getRules("blockquote")
    while end < limit and _line(state, end) and state.sCount[end] >= state.blkIndent and not state.is_code_block(end):
        if any(rule(state, end, limit, True) for rule in interrupters):
            break
        end += 1
    content = state.getLines(start, end, state.blkIndent, True)
    columns = _line(state, start + 1).strip("|").count("|") + 1
    # One with more cells than characters is shown as code, or the reader's phone would have to fill them in.
    token = state.push("code_block" if columns * (end - start) > len(content) else "table", "", 0)
    token.map, token.content, state.line = [start, end], content, end
    return True


def _quote(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    """Ends a quote with its last `>` line. The library looks on to the next blank line, anew for every quote."""
    if not (found := rules_block.blockquote(state, start, limit, True)) or silent:
        return found
    end, line_max = start + 1, state.lineMax
    while end < limit and _line(state, end).startswith(">") and state.sCount[end] >= state.blkIndent:
        end += 1
    state.lineMax = end
    rules_block.blockquote(state, start, end, False)
    state.lineMax = line_max
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()
