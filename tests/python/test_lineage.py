"""The graph of dbt's docs, as `sales-lake docs` shows it."""

import json

from sales_lake.report.lineage import drop_hidden


def test_the_lineage_leads_from_sources_to_marts_past_the_working_models(job):
    assert job.dbt("parse").success
    manifest = json.loads((job.artifacts / "target/manifest.json").read_text())
    drop_hidden(manifest)

    def parents_of(model):
        ids = manifest["parent_map"][f"model.sales_lake.{model}"]
        assert ids == manifest["nodes"][f"model.sales_lake.{model}"]["depends_on"]["nodes"]
        return {id.split(".", 2)[2] for id in ids}

    assert parents_of("daily_sales") == {"lake.sales", "state.rates"}
    assert parents_of("category_rollup") == {"monthly_sales", "category_tree"}
    assert parents_of("period_targets") == {"period_totals", "state.targets"}
    models = [node["name"] for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert [name for name in models if name.startswith(("int_", "check_", "stg_"))] == ["stg_orders"]
    shown = manifest["parent_map"].keys()
    assert all(shown >= set(parents) for parents in manifest["parent_map"].values())
