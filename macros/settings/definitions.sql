{% macro setting_definitions() %}
    {#- `scan`: it changes what a file's summary holds. `lake`: it describes one particular lake. -#}
    {% set size = {
        'pattern': '(?i)[1-9]\\d*(\\.\\d+)? ?[KMGT]i?B|0\\.\\d*[1-9]\\d* ?[GT]i?B', 'expected': 'a size such as 512MB or 4GB'
    } %}
    {% set days = {'kind': 'integer', 'pattern': '\\d{1,5}', 'expected': 'a whole number of days'} %}
    {% set name = {'pattern': '[A-Za-z_][\\w-]*', 'expected': 'a name made of letters, digits, _ and -'} %}
    {% set place = {'pattern': '(?s)s3://[\\w.-]+(/.*)?|(?![\\w+]+://).+', 'expected': 'a local path or s3://bucket/prefix'} %}
    {% set expression = {'scan': true, 'lake': true} %}
    {% do return({
        'source': place,
        'export': place,
        'columns': dict(expression, kind='mapping', default={}),
        'dimensions': dict(expression, kind='mapping', default={}),
        'optional_columns': dict(expression, kind='list', default=[]),
        'unique_key': dict(expression, kind='list', default=[]),
        'version': expression,
        'is_deleted': expression,
        'filter': expression,
        'row_is': dict(expression, pattern='order|line', expected='order or line'),
        'amount_is': dict(expression, default='gross', pattern='gross|net', expected='gross or net'),
        'timezone': {'scan': true, 'kind': 'zone', 'default': 'UTC', 'expected': 'an IANA zone such as Europe/Berlin'},
        'as_of': {
            'lake': true, 'kind': 'date', 'pattern': '[1-9]\\d{3}-(0[1-9]|1[0-2])-\\d\\d',
            'expected': 'a date, YYYY-MM-DD',
        },
        'window_days': dict(days, default=90),
        'allow_removals': {'kind': 'boolean', 'default': false, 'pattern': '(?i)true|false|1|0', 'expected': 'true or false'},
        'freeze_before': {
            'lake': true, 'kind': 'date', 'pattern': '[1-9]\\d{3}-(0[1-9]|1[0-2])-01',
            'expected': 'the first of a month, YYYY-MM-01',
        },
        'exclude': {'lake': true},
        'max_rejected_share': {
            'default': '0.05', 'pattern': '0|0?\\.\\d+|1(\\.0+)?|[1-9](\\.\\d+)?e-\\d+',
            'expected': 'a number from 0 to 1',
        },
        'memory_limit': size,
        'duckdb_threads': {'kind': 'integer', 'pattern': '[1-9]\\d{0,2}', 'expected': 'a whole number from 1 to 999'},
        'temp_directory': {'pattern': '(?s)(?![\\w+]+://).+', 'expected': 'a local folder'},
        'max_temp_size': size,
        'spark_master': {},
        'spark_memory': {'pattern': '[1-9]\\d*[mg]', 'expected': 'a size as Spark writes it, such as 4g'},
        'spark_warehouse': {},
        'iceberg_catalog': name,
        'iceberg_namespace': dict(name, default='analytics'),
        'iceberg_keep_days': dict(days, default=30),
    }) %}
{% endmacro %}


{% macro column_roles() %}
    {% do return(['order_id', 'order_date', 'category', 'country', 'amount', 'discount_rate', 'discount_amount']) %}
{% endmacro %}
