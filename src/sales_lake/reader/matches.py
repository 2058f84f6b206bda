"""What it means for a row that a lookup has no match for it."""

from sales_lake.reader.mapping import Mapping

# In `unmatched`, each lookup has the bit of its position. This one stands for any missing key that is not reported.
QUIET_BIT = 2**14


class Misses:
    """Conditions on a row, as SQL. `keys` has the number of the row's key for each lookup."""

    def __init__(self, mapping: Mapping, keys: dict[str, str]) -> None:
        # The row has a key that the lookup should hold, and no earlier lookup of its chain is to blame.
        self.is_unmatched: dict[str, str] = {}
        # It lacks a match that it should have, here or earlier in the chain.
        self.is_awaited: dict[str, str] = {}
        bits = ["0"]
        for position, (lookup, key) in enumerate(keys.items()):
            is_optional = lookup in mapping.optional_lookups
            is_missed = f"lookup_{lookup}.key_number is null"
            lacks_key = f"{is_missed} and {key} is not null"
            earlier = [self.is_awaited[each] for each in sorted(mapping.lookups_in(mapping.matches[lookup]))]
            awaits_earlier = f"({' or '.join(earlier) or 'false'})"
            is_quiet = "true" if is_optional else awaits_earlier
            self.is_unmatched[lookup] = f"({lacks_key} and not {is_quiet})"
            self.is_awaited[lookup] = f"({is_missed} and {awaits_earlier})" if is_optional else is_missed
            bits.append(f"case when {lacks_key} then if({is_quiet}, {QUIET_BIT}, {2**position}) else 0 end")
        self.bits = f"cast({' | '.join(bits)} as smallint)"
