{% macro file_kind(path) -%}
    {%- set exclude = sales_lake.setting('exclude') -%}
    case
        when {{ sales_lake.matches(path, exclude) if exclude else 'false' }} then 'excluded'
        when {{ sales_lake.matches(path, '(^|/)[._]|(/|~|_\\$folder\\$|\\._COPYING_)$') }} then 'ignored'
        when {{ path }} like '%.parquet' then 'data'
        when {{ sales_lake.matches('lower(' ~ path ~ ')', sales_lake.file_endings('other_data')) }} then 'not_parquet'
        when {{ sales_lake.matches('lower(' ~ path ~ ')', sales_lake.file_endings('not_data')) }} then 'ignored'
        else 'data'
    end
{%- endmacro %}


{% macro file_endings(kind) %}
    {% set compressed = '(\\.(gz|bz2|zst|xz|lz4|snappy|deflate))' %}
    {% do return({
        'other_data': '\\.(csv|tsv|psv|jsonl|ndjson|orc|avro|feather|arrow|ipc|xls[xmb]?|ods|zip|tar|tgz)' ~ compressed
            ~ '?$|\\.(json|txt)' ~ compressed ~ '$',
        'not_data': '\\.(crc|md5|sha1|sha256|tmp|temp|part|partial|inprogress|crdownload|filepart|swp|bak|lock|done|success|manifest'
            ~ '|json|md|rst|txt|log|ya?ml|toml|ini|xml|html?|pdf|docx?|png|jpe?g|svg|sql|sh|py|ipynb|avsc|duckdb|wal)$'
            ~ '|(^|/)(readme|license|success|manifest|thumbs\\.db)$',
    }[kind]) %}
{% endmacro %}


{% macro table_marker() %}
    {% do return('(^|/)(_delta_log/|\\.hoodie|metadata/[^/]*\\.metadata\\.json)') %}
{% endmacro %}
