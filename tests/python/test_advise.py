"""How close the estimate is belongs to the benchmarks. This checks what it is made from, and the verdicts."""

from oracle import orders


def test_advice_comes_from_a_sample_and_then_from_past_builds(job):
    for number in range(3):
        job.write(f"{number}.parquet", orders("1", "2", first_id=10 * number))
    outcome = job.run("sales-lake", "advise")
    assert outcome.success, outcome.log
    assert all(words in outcome.log for words in ("3 files", "about 6 rows", "a timed sample of 6 rows", "Stay."))
    assert job.rows("from duckdb_tables()") == []

    job.settings["duckdb_threads"] = 2
    job.build()
    job.execute("update main_state.builds set seconds = 7200")
    # Twice the hour on 2 threads, at 70% of the ideal speed-up, takes 2 * 2 / 0.7 cores.
    assert "bigger machine. About 6 cores" in job.operation("advise").log
    assert "Move to Spark" in job.operation("advise", minutes=1).log
    job.execute("update main_state.builds set peak_spill_bytes = 900e9")
    assert "spill about 900 GB" in job.operation("advise", minutes=999).log
