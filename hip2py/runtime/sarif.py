"""Writes findings as SARIF 2.1.0, which code-review and CI tools read."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from hip2py import __version__
from hip2py.check.report import Finding
from hip2py.errors import Hip2pyError


def write(path: Path, findings: Sequence[Finding]) -> None:
    rules = [{"id": kind} for kind in sorted({finding.kind for finding in findings})]
    tool = {"driver": {"name": "hip2py", "version": __version__, "rules": rules}}
    log = {"version": "2.1.0", "runs": [{"tool": tool, "results": list(map(_result, findings))}]}
    try:
        path.write_text(json.dumps(log, indent=2) + "\n")
    except OSError as error:
        raise Hip2pyError(
            f"cannot write the report to {path}: {error.strerror}; choose another place"
        ) from None


def _result(finding: Finding) -> dict[str, object]:
    text = "\n".join([finding.message, *map(str, finding.notes)])
    result: dict[str, object] = {"ruleId": finding.kind, "level": "error", "message": {"text": text}}
    if finding.location:
        file, line, column = finding.location
        uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file, errors="surrogateescape")
        region = {"startLine": line, "startColumn": max(column, 1)}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]
    return result
