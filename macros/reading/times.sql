{% macro as_day(value, type, days=none) %}
    {#- The local day of a date, a time or an ISO text. Null if it is none of these. -#}
    {% if type in ('DATE', 'TIMESTAMP', 'TIMESTAMP_S', 'TIMESTAMP_MS') %}
        {% do return('cast(' ~ value ~ ' as date)') %}
    {% elif type == 'TIMESTAMP_NS' %}
        {% do return('case when isfinite({0}) then cast(make_timestamp(epoch_ns({0}) // 1000) as date) end'.format(value)) %}
    {% elif type in ('TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ_NS') %}
        {% do return(sales_lake.day_of_instant(sales_lake.as_instant(value, type), days)) %}
    {% endif %}
    {% set time = sales_lake.parsed_time(sales_lake.as_text(value, type)) %}
    {% do return('coalesce(cast(' ~ time.local ~ ' as date), ' ~ sales_lake.day_of_instant(time.instant) ~ ')') %}
{% endmacro %}


{% macro real_day(day) -%}
    case when {{ day }} between date '0001-01-01' and date '9999-12-31' then {{ day }} end
{%- endmacro %}


{% macro as_instant(value, type) %}
    {% do return('make_timestamptz(epoch_ns(' ~ value ~ ') // 1000)' if type == 'TIMESTAMPTZ_NS' else value) %}
{% endmacro %}


{% macro time_patterns() %}
    {#- Only the year-first spellings, since 01/02/2024 is ambiguous. -#}
    {% set date, time = '\\d{4}[-/]\\d\\d?[-/]\\d\\d?', '[T ]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?' %}
    {% do return({
        'local': date ~ '(' ~ time ~ ')?', 'instant': date ~ time ~ ' ?(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)', 'compact': '(19|20)\\d{6}',
    }) %}
{% endmacro %}


{% macro parsed_time(text) %}
    {#- A text as a local time and as an instant. At most one of the two is not null. -#}
    {% set patterns = sales_lake.time_patterns() %}
    {% set local %}
        case
            when regexp_full_match({{ text }}, ' *{{ patterns.local }} *') then try_cast({{ text }} as timestamp)
            when regexp_full_match({{ text }}, '{{ patterns.compact }}') then try_strptime({{ text }}, '%Y%m%d')
        end
    {% endset %}
    {% set instant %}
        case
            when regexp_full_match({{ text }}, ' *{{ patterns.instant }} *')
                then try_cast(regexp_replace(
                    regexp_replace(trim({{ text }}), ' ?(Z|UTC)$', '+00'), '([T ]\d\d?:\d\d)(:[\d.]+)? ?', '\1\2'
                ) as timestamptz)
        end
    {% endset %}
    {% do return({'local': local | trim, 'instant': instant | trim}) %}
{% endmacro %}


{% macro day_of_instant(instant, days=none) -%}
    {#- Looking up the zone for every row costs more than the rest of the scan. Within `days` (a query
        for a first and a last day) the zone's offsets are looked up here, once, and added as numbers. -#}
    {%- set zone = sales_lake.text(sales_lake.setting('timezone')) -%}
    {%- set looked_up = 'cast(timezone(' ~ zone ~ ', ' ~ instant ~ ') as date)' -%}
    {%- set spans = sales_lake.offset_spans(zone, days) if days else [] -%}
    {%- if spans -%}
        coalesce(date '1970-01-01' + cast((epoch_us({{ instant }}) + case
            {%- for span in spans %}
            when {{ instant }} >= make_timestamptz({{ span.starts_at }}) then {{ span.offset or 'null' }}
            {%- endfor %}
        end) // 86400000000 as integer), {{ looked_up }})
    {%- else -%}
        {{ looked_up }}
    {%- endif -%}
{%- endmacro %}


{% macro offset_spans(zone, days) %}
    {#- Latest first. The offset is null for the hours around a change, and after the last day. -#}
    {% set sql %}
        with steps as (
            select unnest(range(
                epoch_us(greatest(date '1970-01-05', coalesce(first_day, current_date - 3660)) - 2),
                epoch_us(least(date '2100-01-01', coalesce(last_day, current_date)) + 3),
                21600000000
            )) as starts_at
            from ({{ days }}) as days (first_day, last_day)
        ),
        offsets as (
            select starts_at, epoch_us(timezone({{ zone }}, make_timestamptz(starts_at))) - starts_at as at_start from steps
        ),
        spans as (
            select starts_at, case when at_start = lead(at_start) over (order by starts_at) then at_start end as "offset" from offsets
        )
        select starts_at, "offset"::varchar as "offset" from spans
        qualify "offset" is distinct from lag("offset") over (order by starts_at)
        order by starts_at desc
    {% endset %}
    {% do return(run_query(sql).rows) %}
{% endmacro %}


{% macro as_version(value, type) %}
    {#- A number as it is, a time as microseconds since 1970. Whole ones stay integers, which store faster. -#}
    {% set zone = sales_lake.setting('timezone') %}
    {% set from_local = 'epoch_us({0})' if zone == 'UTC' else 'epoch_us(timezone(' ~ sales_lake.text(zone) ~ ', {0}))' %}
    {% if type == 'TIMESTAMP WITH TIME ZONE' %}
        {% do return('epoch_us(' ~ value ~ ')') %}
    {% elif type.endswith('_NS') %}
        {% set micros = 'epoch_ns(' ~ value ~ ') // 1000' %}
        {% set micros = from_local.format('make_timestamp(' ~ micros ~ ')') if type == 'TIMESTAMP_NS' else micros %}
        {% do return('cast(cast({} as decimal(19, 0)) + epoch_ns({}) % 1000 * 0.001 as decimal(38, 9))'.format(micros, value)) %}
    {% elif type.startswith(('DATE', 'TIMESTAMP')) %}
        {% do return(from_local.format('cast(' ~ value ~ ' as timestamp)')) %}
    {% elif type in ('TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT') %}
        {% do return('cast(' ~ value ~ ' as bigint)') %}
    {% endif %}
    {% set text = sales_lake.as_text(value, type) %}
    {% set time = sales_lake.parsed_time(text) %}
    {% do return(
        'coalesce(try_cast({} as decimal(38, 9)), {}, epoch_us({}))'.format(
            text, from_local.format(time.local), time.instant
        )
    ) %}
{% endmacro %}
