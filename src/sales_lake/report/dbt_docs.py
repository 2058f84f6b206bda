"""dbt's docs as one page that loads nothing else."""

import json
import re
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps

from sales_lake.report.lineage import drop_hidden
from sales_lake.report.page import read_page_file


def write_dbt_docs(target: Path, file: Path) -> None:
    """As `dbt docs generate --static` does, but smaller, and safe from a `</script>` in anyone's text."""
    manifest = json.loads((target / "manifest.json").read_bytes())
    drop_hidden(manifest)
    manifest["macros"] = {
        name: macro for name, macro in manifest["macros"].items() if not macro["package_name"].startswith("dbt")
    }
    catalog = json.loads((target / "catalog.json").read_bytes())
    page = (target / "index.html").read_text(encoding="utf-8")
    # Two flaws in dbt's page would each make the browser ask for a file that is not there.
    page = re.sub(r'(?<=\s)(xlink:href=\\?"\{\{)', r'xlink:href="" ng-attr-\1', page)
    page = re.sub(r'(rel="shortcut icon" href=")[^"]*', r"\1data:,", page)
    page = page.replace("</head>", f"<style>{read_page_file('dbt.css')}</style></head>", 1)
    for name, data in (("CATALOG", catalog), ("MANIFEST", manifest)):
        page = page.replace(f'"{name}.JSON INLINE DATA"', str(htmlsafe_json_dumps(data, separators=(",", ":"))))
    file.write_text(page, encoding="utf-8")
