-- Numbers and times as people spell them. $schema is where the engine keeps its state.

-- A number's text in the form that casts understand, or null if it is none or could be two.
-- `mark` is that of the file's notation.
create or replace $temp macro ${schema}plain_number(value, mark) as case
    when mark in ('', '.') and try_cast(value as double) is not null then value
    when
        (mark = ',' or not contains(value, ',')) and not contains(value, '.')
        and try_cast(replace(value, ',', '.') as double) is not null
        then replace(value, ',', '.')
    else [
        case
            when digits = '-' then '0'
            when regexp_full_match(digits, '-?[1-9]\d{0,2}[.,]\d{3}') then case
                when mark = ',' then replace(replace(digits, '.', ''), ',', '.')
                when mark = '.' or (mark = '' and contains(digits, '.')) then replace(digits, ',', '')
            end
            when regexp_full_match(digits, '(?i)[-+]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d+)?(e[-+]?\d+)?')
                then replace(digits, ',', '')
            when regexp_full_match(digits, '(?i)[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?(e[-+]?\d+)?')
                then replace(replace(digits, '.', ''), ',', '.')
        end
        for digits in [
            regexp_replace(regexp_replace(regexp_replace(
                trim(replace(value, '−', '-'), ' ' || chr(9) || chr(160)),
                '[ \x{a0}\x{202f}''’](\d{3})', '\1', 'g'),  -- 1 234 and 1'234
                '^\((.*)\)$$|^(.*\d)-$$', '-\1\2'),  -- (12) and 12-
                '[ \x{a0}]?%$$', 'e-2')
        ]
    ][1]
end;

-- Only spellings that leave no doubt which number is the day: 01/02/2024 is not among them.
create or replace $temp macro ${schema}local_time(value) as case
    when value like '____-__-__' or value like '____-__-_____:__:__' then try_cast(value as timestamp)
    when regexp_full_match(value, ' *\d{4}[-/]\d\d?[-/]\d\d?([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?)? *')
        then try_cast(value as timestamp)
    when regexp_full_match(value, '(19|20)\d{6}') then try_strptime(value, '%Y%m%d')
end;

create or replace $temp macro ${schema}worded_time(value) as case
    when regexp_matches(value, '\d{4}') then try_strptime(trim(value), [
        '%Y.%m.%d', '%Y-%m-%d %I:%M %p', '%Y-%m-%d %I:%M:%S %p', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y',
        '%B %d, %Y', '%b %d %Y', '%d %b %Y %H:%M', '%d %b %Y %H:%M:%S', '%d-%b-%Y %H:%M:%S'
    ])
end;

create or replace $temp macro ${schema}instant(value) as case
    when regexp_full_match(value, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| UTC|[+-]\d\d(:?\d\d)?)')
        then try_cast(value as timestamptz)
    when regexp_full_match(
        value, ' *\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d(:\d\d(\.\d+)?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?) *'
    ) then try_cast(
        regexp_replace(
            regexp_replace(regexp_replace(trim(value), ' ?(Z|UTC)$$', '+00'), ' ([+-])', '\1'),
            '([T ]\d\d?:\d\d)([+-])', '\1:00\2'
        ) as timestamptz
    )
end;

-- The usual forms of an instant, with no pattern to slow them.
create or replace $temp macro ${schema}usual_instant(value) as case
    when strlen(value) < 20 then null
    when contains(value, '+') or suffix(value, 'Z') or value like '%:__%-__%' then try_cast(value as timestamptz)
end;

-- Excel counts days from the end of 1899. Smaller numbers than these are no days of sales.
create or replace $temp macro ${schema}excel_time(value) as case
    when regexp_full_match(value, ' *\d{5}([.,]\d+)? *')
        then timestamp '1899-12-30' + to_seconds(round(cast(replace(value, ',', '.') as double) * 86400))
end;

-- A time with its zone's offset in the place of its abbreviation. `offsets` has those that are known.
create or replace $temp macro ${schema}with_offset(value, offsets) as [
    case
        when zone = '' then value
        when offsets[zone] is not null then regexp_replace(value, '\b' || zone || '\b', offsets[zone])
        else error(
            'Refusal: The time "' || value || '" is in ' || zone || ', which could be several zones. Set the timezone of'
            || ' its source, or sales_timezone, to the one that it stands for.'
        )
    end
    for zone in [coalesce(regexp_extract(value, '\d:\d\d.*? ([A-Z]T|[A-Z]{3,5})($$| )', 1), '')]
][1];

create or replace $temp macro ${schema}spelling_of(ranked) as ranked.spelt;
