"""The two warnings of missing data name their days, and go away with the remedies that they name."""

from datetime import UTC, datetime, timedelta

from oracle import order, orders

ALERT = ("test", "--select", "tag:missing_data", "--warn-error")


def test_quiet_late_and_future_days(job):
    today = datetime.now(UTC).date()
    days = {back: today - timedelta(back) for back in range(40)}
    open_days = [day for back, day in days.items() if back > 9 and back not in (12, 15)]
    rows = [row for day in open_days for row in orders(*["1"] * 6, day=str(day), first_id=day.toordinal() * 10)]
    job.write("a.parquet", [*rows, order(day="2152-01-05")])
    job.settings["max_days_late"] = 5
    log = job.build()
    assert f"Few or no sales on {days[15]}, {days[12]}. " in log
    assert f"The newest sale is of {days[10]}" in log
    assert "dated after today, on 1 day(s) such as 2152-01-05" in log

    job.settings["quiet_days"] = ", ".join(str(days[back]) for back in (15, *range(3, 10)))
    alert = job.dbt(*ALERT)
    assert not alert.success and f"Few or no sales on {days[12]}. " in alert.log and "newest sale" not in alert.log
    job.settings["quiet_days"] += f", {days[12]}"
    job.build("--warn-error", filter="year(order_date) < 2100")
