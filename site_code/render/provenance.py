"""What a lesson tells its reader about its own checks: a line at the top, a table at the end."""

from collections.abc import Callable
from html import escape

from site_code.check.report import counted
from site_code.check.verdict import Answer, Verdict
from site_code.render.blocks import anchor


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def checked_line(verdict: Verdict, downloads: dict[str, str]) -> str:
    """The line that says what was checked. `downloads` gives each file's address by its label."""
    counts = verdict.counts()
    if not (downloads or verdict.answers or counts["matched"]):
        return ""
    versions: dict[str, str] = {}
    for attempt in (verdict.attempt, *(answer.origin for answer in verdict.answers)):
        versions.update(attempt.run.versions if attempt.run else {})
    numbers = counted(counts["bound"] + counts["matched"], "number")
    tools = _listed([f"{name} {version}" for name, version in versions.items()])
    what = f"{numbers} and {counted(counts['claims'], 'claim')}"
    link = f'<a href="#lesson-facts">{what}</a>' if verdict.answers else what
    parts = [f"{link} checked against a run with {escape(tools)}."]
    if counts["matched"]:
        parts.append(
            f"Of the numbers, {counts['matched']} only had to appear in its code or output."
        )
    if verdict.lesson.settings.unbound == "ignore":
        parts.append("Other numbers were not checked.")
    if downloads:
        links = [
            f'<a download href="{escape(url)}">{label}</a>' for label, url in downloads.items()
        ]
        parts.append(f'<span class="lesson-downloads">Download: {" · ".join(links)}</span>')
    return f'<p class="lesson-checked">{" ".join(parts)}</p>'


def facts_table(verdict: Verdict, address_of: Callable[[str], str]) -> str:
    """A table with a row for each answer. `address_of` gives a link to a page by its name.

    The script reads this table too, so the facts are on the page only once.
    """
    if not verdict.answers:
        return ""
    titles = ("In the text", "Expression", "Value", "Set in")
    head = "".join(f"<th>{title}</th>" for title in titles)
    rows = "".join(
        f'<tr id="fact-{index}">{_cells(answer, verdict, address_of)}</tr>'
        for index, answer in enumerate(verdict.answers)
    )
    return (
        '<details class="lesson-facts" id="lesson-facts">'
        "<summary>Where this page's numbers and claims come from</summary>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></details>"
    )


def _cells(answer: Answer, verdict: Verdict, address_of: Callable[[str], str]) -> str:
    marker, value = answer.marker, answer.value
    result = f"<b>{escape(value.text)}</b>"
    if marker.kind == "claim":
        result += "".join(
            f"<br><code>{escape(source)}</code> is {escape(text)}"
            for source, text in value.operands
        )
    link = ""
    if answer.block is not None:
        lesson = answer.origin.lesson
        label, page = f"block {answer.block + 1}", ""
        if lesson.page.name != verdict.lesson.page.name:
            page = address_of(lesson.page.name)
            label += f" of {lesson.page.path.stem}"
        if lesson.blocks[answer.block].options.get("source") == "":
            label += " (its code is in the download)"
        link = f'<a href="{escape(page)}#{anchor(answer.block)}">{escape(label)}</a>'
    cells = (escape(marker.written), f"<code>{escape(marker.expression)}</code>", result, link)
    return "".join(f"<td>{cell}</td>" for cell in cells)
