from oracle import order

TREE = "category,parent\nBooks,media\nfilms,media\nmedia,all\n"
SAVED_AS = {
    "semicolons, Windows and a byte order mark": "\ufeff" + TREE.replace(",", ";").replace("\n", "\r\n"),
    "a title, empty rows and capitals": "Our tree,\n\n,\n Category , PARENT \n"
    "Books,media\n,\n\nfilms , MEDIA\nmedia,all\nall,\n",
    "tabs, quotes and other columns": '"note"\t"parent"\t"category"\n'
    '"a, b"\t"media"\t"Books"\n\tmedia\tfilms\n\tall\tmedia',
}
BAD_SEEDS = {
    "cycle": ("category_tree", TREE + "all,films\n", "all is its own ancestor"),
    "own parent": ("category_tree", TREE + "all,ALL\n", "all is its own ancestor"),
    "second parent": (
        "category_tree",
        TREE + "books,paper\n",
        "Books has more than one parent: media and paper",
    ),
    "too deep": (
        "category_tree",
        "category,parent\n" + "".join(f"n{n},n{n + 1}\n" for n in range(60)),
        "50 levels",
    ),
    "no header": ("category_tree", "books,media\n", "needs a header row"),
    "second region": (
        "country_regions",
        "country,region\nUS,West\nus,East\n",
        "US is in more than one region",
    ),
}


def test_a_tree_gives_the_same_rollup_however_it_was_saved(own_job):
    own_job.write(
        "a.parquet",
        [order("1"), order("2", category="films", country="DE"), order("4", category="toys", country="XX")],
    )
    own_job.settings["row_is"] = "order"
    for name, content in SAVED_AS.items():
        (own_job.project / "seeds/category_tree.csv").write_bytes(content.encode())
        own_job.build()
        rollup = dict(own_job.tuples("select category, net_revenue from category_rollup"))
        assert rollup == {"books": 1, "films": 2, "media": 3, "all": 3, "toys": 4}, name
    assert dict(own_job.tuples("select region, net_revenue from region_rollup")) == {
        "Americas": 1,
        "Europe": 2,
        "Unknown": 4,
    }


def test_a_faulty_seed_is_named_and_changes_no_mart(own_job):
    own_job.write("a.parquet", [order("1")])
    own_job.build()
    own_job.write("b.parquet", [order("2")])
    for name, (seed, content, words) in BAD_SEEDS.items():
        file = own_job.project / f"seeds/{seed}.csv"
        sound = file.read_text()
        file.write_text(content)
        own_job.refused(words)
        assert own_job.gross == 1, name
        file.write_text(sound)
    own_job.build()
    assert own_job.gross == 3


def test_real_data_gets_the_worlds_regions_and_not_the_demos_tree(job):
    countries = {"Europe": ["gb", "United Kingdom", "CZE"], "Africa": ["NA", "Ivory Coast"], "Americas": ["USA"]}
    countries |= {"Asia-Pacific": ["New Zealand"], "Middle East": ["AE"], "Unknown": ["Atlantis"]}
    names = [name for group in countries.values() for name in group]
    job.write("a.parquet", [order("1", order_id=id, country=name) for id, name in enumerate(names)])
    job.build()
    assert job.tuples("select category, parent from category_rollup") == [("books", None)]
    assert dict(job.tuples("select region, net_revenue from region_rollup")) == {
        region: len(group) for region, group in countries.items()
    }


def test_the_demo_has_a_tree_until_the_seed_lists_one(own_job):
    own_job.use_a_small_demo()
    parent = "select distinct parent from category_rollup where category = 'books'"
    own_job.build()
    assert own_job.tuples(parent) == [("leisure",)]
    (own_job.project / "seeds/category_tree.csv").write_text(TREE)
    own_job.build()
    assert own_job.tuples(parent) == [("media",)]
