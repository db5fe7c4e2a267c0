// Everything that a person can do on the review page, with its keys and its button.
import { byId } from "./dom.js";
import { openKeys } from "./dialogs.js";
import { mergeRows, moveSentence, shiftColumn, splitRow, swapCells, toggleConfirmed, toggleDeleted, toggleLinksChecked } from "./edits.js";
import { isChecked, needsLook } from "./rows.js";

export function commandsOf(session) {
  const { grid, history } = session;
  const edit = (done, change, ...more) => () => session.edit(done, change, ...more);
  const go = (step) => () => grid.goTo(grid.at + step);
  const seekDoubtful = (step) => () => session.seek(step, needsLook, "No doubtful row is left.");
  const seekChecked = (step) => () => session.seek(step, isChecked, "No row has checked words yet.");
  const commands = [
    { keys: ["ArrowUp"], about: "Previous row", run: go(-1) },
    { keys: ["ArrowDown"], about: "Next row", run: go(1) },
    { keys: ["ArrowLeft"], about: "Source side", run: () => grid.goTo(grid.at, "source") },
    { keys: ["ArrowRight"], about: "Target side", run: () => grid.goTo(grid.at, "target") },
    { keys: ["PageUp"], about: "Ten rows up", run: go(-10) },
    { keys: ["PageDown"], about: "Ten rows down", run: go(10) },
    { keys: ["Home", "Ctrl+Home"], about: "First row", run: go(-Infinity) },
    { keys: ["End", "Ctrl+End"], about: "Last row", run: go(Infinity) },
    { id: "next", keys: ["N"], about: "Next doubtful row", run: seekDoubtful(1) },
    { keys: ["Shift+N"], about: "Previous doubtful row", run: seekDoubtful(-1) },
    { id: "next-checked", keys: ["J"], about: "Next row with checked words", run: seekChecked(1) },
    { keys: ["Shift+J"], about: "Previous row with checked words", run: seekChecked(-1) },
    { keys: ["G"], about: "Go to a row by its number", run: () => byId("row-number").select() },
    { keys: ["/", "Ctrl+F"], about: "Search; Enter finds the next", run: () => byId("search").select() },
    { id: "confirm", keys: ["Enter", "C"], about: "Confirm the row, or take that back", run: edit("", toggleConfirmed) },
    { id: "merge", keys: ["M"], about: "Merge with the row below", run: edit("Merged.", mergeRows) },
    { id: "split", keys: ["S"], about: "Split after each side's first sentence", run: edit("Split.", splitRow) },
    { id: "up", keys: ["Shift+ArrowUp"], about: "Move the cell's first sentence up", run: edit("Moved up.", moveSentence, -1) },
    { id: "down", keys: ["Shift+ArrowDown"], about: "Move the cell's last sentence down", run: edit("Moved down.", moveSentence, 1) },
    { keys: ["Alt+ArrowUp"], about: "Swap the cell with the one above", run: edit("Swapped.", swapCells, -1) },
    { id: "swap", keys: ["Alt+ArrowDown"], about: "Swap the cell with the one below", run: edit("Swapped.", swapCells, 1) },
    { id: "push", keys: ["]"], about: "Open a gap, and push the column down", run: edit("Opened a gap.", shiftColumn, 1) },
    { id: "pull", keys: ["["], about: "Close the gap, and pull the column up", run: edit("Closed the gap.", shiftColumn, -1) },
    { id: "edit", keys: ["E", "F2"], about: "Edit the text, or cut a sentence", run: () => session.editText() },
    { id: "delete", keys: ["Delete", "D"], about: "Delete the row, or restore it", run: edit("", toggleDeleted) },
    { keys: ["W"], about: "Go to the matrix. There, Space cycles a link; 1 is sure, 2 possible, 0 none", run: () => session.toMatrix() },
    { keys: ["Escape"], about: "Back to the rows", anywhere: true, run: () => grid.goTo(grid.at) },
    { id: "checked", keys: ["K"], about: "Mark the row's word links as checked", run: edit("", toggleLinksChecked) },
    { id: "undo", keys: ["Ctrl+Z"], about: "Undo", anywhere: true, run: () => history.canUndo && session.take("undo", "Undone.") },
    { id: "redo", keys: ["Ctrl+Y", "Ctrl+Shift+Z"], about: "Redo", anywhere: true, run: () => history.canRedo && session.take("redo", "Redone.") },
    { id: "open", keys: ["Ctrl+O"], about: "Open a review file", anywhere: true, run: () => byId("file").click() },
    { id: "save", keys: ["Ctrl+S"], about: "Save a review file", anywhere: true, run: () => session.save() },
    { id: "save-page", about: "Save this page with your corrections, to pass on", run: () => session.savePage() },
    { id: "export", keys: ["X"], about: "Export", run: () => session.export() },
    { id: "realign", about: "Align the rows again that you have not touched", run: () => session.realign() },
    { id: "relink", about: "Learn from the rows with checked word links, and link the others again", run: () => session.relink() },
    { id: "help", keys: ["?"], about: "Show the keys", run: () => openKeys(commands) },
  ];
  return commands;
}
