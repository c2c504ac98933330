"""Speaks the Language Server Protocol."""

import os
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ascinterp.editor.checking import LintFlags
from ascinterp.editor.diagnostics import Positions, diagnostic, places_of
from ascinterp.editor.documents import Documents
from ascinterp.editor.fixes import Edit, silencing
from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.lint_rules.registry import all_entries
from ascinterp.version import VERSION


def _path_of(uri: str) -> str:
    """A buffer that was never saved counts as a kernel in the working directory."""
    return os.path.abspath(to_fs_path(uri) or f"{quote(uri, safe='')}.asc")


class Server(LanguageServer):
    def __init__(self, flags: LintFlags) -> None:
        # Whole texts, since pygls applies a partial change by lines that also end at a form feed.
        super().__init__("ascinterp", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.documents = Documents(flags, self._publish)
        self.feature(types.TEXT_DOCUMENT_DID_OPEN)(_changed)
        self.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
        self.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
        self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_saved)
        self.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
        quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_actions)

    @property
    def positions(self) -> Positions:
        return Positions(Files(self.documents.buffers), self.workspace.position_codec)

    def diagnostic(self, finding: Finding, positions: Positions) -> types.Diagnostic:
        paths = (os.path.abspath(place.location.file) for place in places_of(finding))
        return diagnostic(finding, positions, {path: self._uri_of(path) for path in paths})

    def _uri_of(self, path: str) -> str:
        return self.documents.open[path].uri if path in self.documents.open else Path(path).as_uri()

    def _publish(self, paths: set[str]) -> None:
        positions = self.positions
        for path in sorted(paths):
            found = [self.diagnostic(finding, positions) for finding in self.documents.findings_in(path)]
            version = self.documents.open[path].version if path in self.documents.open else None
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(self._uri_of(path), found, version))


def _changed(ls: Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    text = ls.workspace.get_text_document(uri).source.encode(errors="replace")
    ls.documents.update(_path_of(uri), uri, text, params.text_document.version)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.documents.close(_path_of(params.text_document.uri))


def _saved(ls: Server, params: object) -> None:
    """Case files, the configuration and closed headers are read from the disk, and may have changed too."""
    ls.documents.check_all()


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    positions, entries = ls.positions, all_entries()
    for finding in ls.documents.findings_in(_path_of(params.text_document.uri)):
        underlined = positions.range_of(finding.location)
        if underlined.start <= params.position <= underlined.end and finding.rule in entries:
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, entries[finding.rule].page()), underlined)
    return None


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line + 1, params.range.end.line + 2)
    if not (document := ls.documents.open.get(path := _path_of(uri))):
        return []
    text, positions = document.text, ls.positions

    def action(finding: Finding, edit: Edit, is_preferred: bool) -> types.CodeAction:
        change = types.WorkspaceEdit({uri: [positions.text_edit(edit, text)]})
        shown = [ls.diagnostic(finding, positions)]
        return types.CodeAction(edit.title, types.CodeActionKind.QuickFix, shown, is_preferred, edit=change)

    findings = [finding for finding in ls.documents.findings_in(path) if finding.line in lines]
    actions = [action(each, edit, True) for each in findings if (edit := await ls.documents.fix_for(each))]
    actions += [action(each, edit, False) for each in findings if (edit := silencing(each, text))]
    return actions if document.text == text else []
