"""Mistakes inside one tick. Each function looks at a survey, and names its cause or returns None."""

import numpy as np

from glife.cells import Cells
from glife.lab.check.examiner import Examiner
from glife.lab.check.run_causes import even_shape, right_on
from glife.lab.check.survey import (
    COLUMNS,
    DIRECTIONS,
    INSIDE,
    LINES,
    ROWS,
    SIDES,
    Mask,
    Survey,
    decided_by,
    explained,
    name_lines,
    neighbours,
    size,
)
from glife.lab.check.trial import Finding, history
from glife.lab.programs.program import PROGRAM_EDGES
from glife.rule import Rule


def wrong_rule(examiner: Examiner, survey: Survey) -> Finding | None:
    """Each cell's fate follows from its state and its neighbour count, but by another table."""
    before, counts, found = survey.before[INSIDE], neighbours(survey.before)[INSIDE], survey.found[INSIDE]
    born, survive = set(examiner.rule.born), set(examiner.rule.survive)
    for state, table in enumerate((born, survive)):
        for count in range(9):
            fates = set(found[(before == state) & (counts == count)].tolist())
            if fates == {0, 1}:
                return None
            if fates == {1}:
                table.add(count)
            if fates == {0}:
                table.discard(count)
    rule = Rule(frozenset(born), frozenset(survive))
    if rule == examiner.rule:
        return None

    # One tick cannot tell a rule from, say, a board that is printed inverted. Three can.
    later = examiner.run(survey.seeds[0], 3)
    replays = (history(later.board, 3, rule, edges)[-1] for edges in PROGRAM_EDGES)
    if later.answer.fault or not any(np.array_equal(later.printed[-1], replay) for replay in replays):
        return None
    if rule == Rule(examiner.rule.born, frozenset(count - 1 for count in examiner.rule.survive if count > 0)):
        evidence = f"Every live cell acts as if it had one more neighbour, which turns {examiner.rule}"
        return Finding("counts-self", f"{evidence} into {rule}.")
    if not born and len(survive) in (0, 9):
        return None  # a blank or unchanged board is more likely one that nobody computed
    return Finding("wrong-rule", f"It follows the rule {rule}, not {examiner.rule}.")


def remainder(examiner: Examiner, survey: Survey) -> Finding | None:
    """Some lines are never computed, and a board without that many lines comes out right."""
    skipped = [survey.skipped_lines(axis) | last_band(survey, axis) for axis in (ROWS, COLUMNS)]
    even = tuple(int((~lines).sum()) for lines in skipped)
    if examiner.program.square:
        even = (min(even),) * 2
    if even == survey.shape or not right_on(examiner, even, survey.generation):
        return None
    lines = " and ".join(name_lines(axis, lines) for axis, lines in enumerate(skipped) if lines.any())
    evidence = f"On a {size(survey.shape)} board it never computes {lines}."
    return Finding("remainder", f"{evidence} On a {size(even)} board it is right.")


def last_band(survey: Survey, axis: int) -> Mask:
    """The wrong lines, if they are just the last few. Memory that was never set shows no other pattern."""
    wrong = survey.wrong_lines(axis)
    count = int(wrong.sum())
    at_end = count < len(wrong) / 4 and wrong[-count:].all()
    return wrong if at_end and not scattered(survey, wrong) else np.zeros_like(wrong)


def scattered(survey: Survey, wrong_lines: Mask) -> bool:
    """Whether these lines only happen to hold a wrong cell or two."""
    return bool(survey.places.sum() < 4 * wrong_lines.sum())


def remainder_of_cells(examiner: Examiner, survey: Survey) -> Finding | None:
    """The cells were shared out as one long row, and the last few were left over."""
    left_over = survey.places.size - int(survey.places.argmax())
    even = even_shape(examiner, (48, 60), 12)
    if left_over >= 64 or not right_on(examiner, even, survey.generation, soups=6):
        return None
    evidence = f"On a {size(survey.shape)} board only the very last cells are wrong."
    return Finding("remainder", f"{evidence} On a {size(even)} board, which splits evenly, it is right.")


def border_skipped(examiner: Examiner, survey: Survey) -> Finding | None:
    """A whole side is never computed. If it is cleared first, the line next to it is wrong too."""
    sides = [side for side, (axis, end) in SIDES.items() if survey.skipped_lines(axis)[end]]
    if not sides or not survey.only_near_edges(2):
        return None
    evidence = f"The outermost cells ({', '.join(sides)}) take no notice of their neighbours."
    return Finding("border-skipped", f"{evidence} The inside of the board is right.")


def wrong_edges(examiner: Examiner, survey: Survey) -> Finding | None:
    """Only cells at the edges are wrong, and what they take to lie beyond the edge explains it."""
    if not survey.only_near_edges(2):
        return None
    sides = [
        side
        for side, (axis, end) in SIDES.items()
        if np.moveaxis(survey.places, axis, 0)[end, 2:-2].sum() > 1
    ]
    where = f"Only cells at the edges ({', '.join(sides) or 'the corners'}) are wrong."
    if examiner.edges == "frozen" and not survey.wrong[INSIDE].any():
        return Finding(
            "wrong-edges", f"{where} They come to life, though the outermost cells must stay dead."
        )
    if examiner.edges != "wrap" and sees_far_side(examiner, survey):
        return Finding("wrong-edges", f"{where} They change when cells on the far side of the board do.")

    counts = neighbours(survey.before)
    beyond = 8 - neighbours(np.ones_like(survey.before))
    fits = explained(survey, examiner.rule, counts, counts + beyond).all()
    if examiner.edges == "wrap" and (sides or fits):
        return Finding("wrong-edges", f"{where} They miss their neighbours on the far side of the torus.")
    if sides and fits:
        return Finding("wrong-edges", f"{where} They count live cells beyond the edge, where all are dead.")
    return None


def sees_far_side(examiner: Examiner, survey: Survey) -> bool:
    """Invert the lines along two sides of a soup, and watch the cells that are too far off to know."""
    reach = 2 + survey.generation
    for changed, watched in ((np.s_[-2:], np.s_[:-reach]), (np.s_[:2], np.s_[reach:])):
        board = survey.seeds[0].copy()
        board[changed, :] ^= 1
        board[:, changed] ^= 1
        probe = examiner.run(board, survey.generation)
        if not probe.answer.fault and (probe.printed[-1] != survey.found[0])[watched, watched].any():
            return True
    return False


def stripe_seam(examiner: Examiner, survey: Survey) -> Finding | None:
    """The wrong cells lie along thin lines that cross the board."""
    where = f"On a {size(survey.shape)} board the wrong cells lie along"
    for axis in (COLUMNS, ROWS):
        lines = survey.wrong_lines(axis)
        if are_seams(lines) and not scattered(survey, lines):
            return Finding("stripe-seam", f"{where} {name_lines(axis, lines)}. The rest is right.")

    # Tiles have seams both ways, so every line holds a wrong cell. The seams hold far more.
    rows, cols = (survey.places.mean(axis=1 - axis) > 0.35 for axis in (ROWS, COLUMNS))
    elsewhere = survey.places[~rows][:, ~cols].sum()
    if are_seams(rows) and are_seams(cols) and elsewhere < 0.1 * survey.places.sum():
        return Finding("stripe-seam", f"{where} {name_lines(ROWS, rows)} and {name_lines(COLUMNS, cols)}.")
    return None


def are_seams(lines: Mask) -> bool:
    """Whether the marked lines could be where stripes meet."""
    thin = np.convolve(lines, np.ones(5)).max() < 5  # never five side by side
    # Stripes are about equally wide, so they cannot all end near the start of the board.
    return bool(thin and lines[len(lines) // 4 : -2].any())


def narrow_stripes(examiner: Examiner, survey: Survey) -> Finding | None:
    """Stripes so narrow that every line is at a seam: replay each one as a board of its own."""

    def alone(stripe: Cells) -> Cells:
        return history(stripe, 1, examiner.rule, edges="dead")[-1]

    for axis in (COLUMNS, ROWS):
        for width in (1, 2):
            stripes = np.split(survey.before[0], range(width, survey.shape[axis], width), axis)
            replay = np.concatenate([alone(stripe) for stripe in stripes], axis)
            telling = replay.any() and not np.array_equal(replay, survey.before[0])
            if telling and np.array_equal(replay[1:-1, 1:-1], survey.found[INSIDE][0]):
                evidence = f"It acts as if stripes {width} {LINES[axis]}{'s' * (width > 1)} wide"
                return Finding("stripe-seam", f"{evidence} could not see each other.")
    return None


def in_place(examiner: Examiner, survey: Survey) -> Finding | None:
    """Whatever the order of the scan, each neighbour was read with either its old value or its new one."""
    at_seams = any(are_seams(survey.wrong_lines(axis)) for axis in (ROWS, COLUMNS))
    # A few cells may fit by chance, and so does any part left blank: all its neighbours seem to have died.
    wrongly_live = (survey.wrong & survey.found)[INSIDE].sum()
    if at_seams or survey.only_near_edges(2) or wrongly_live < 50:
        return None
    if decided_by(survey, DIRECTIONS):  # new values would carry news from further off than one cell
        return None
    fewest, most = neighbours(survey.before & survey.found), neighbours(survey.before | survey.found)
    if not explained(survey, examiner.rule, fewest, most)[INSIDE].all():
        return None
    evidence = "Cells far from any edge are wrong, and each one is explained if some of its neighbours"
    evidence += " were read after they had been updated."
    if survey.generation > 1:
        evidence += f" This starts in generation {survey.generation}: have the two grids become one by then?"
    return Finding("in-place", evidence)
