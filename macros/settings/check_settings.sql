{% macro check_settings() %}
    {% set values = {} %}
    {% for name in sales_lake.setting_definitions() %}
        {% do values.update({name: sales_lake.setting(name)}) %}
    {% endfor %}
    {% for name in invocation_args_dict.get('vars', {}) if not sales_lake.is_package() %}
        {% if name.lower().startswith('sales_') and (name[6:] not in values or name != name.lower()) %}
            {% do sales_lake.refuse(
                'Unknown setting ' ~ name ~ '. The settings are sales_' ~ values | sort | join(', sales_')
                ~ '. The database is set by the environment variable SALES_DATABASE.'
            ) %}
        {% endif %}
    {% endfor %}
    {% do sales_lake.check_names(values.columns, values.dimensions) %}

    {% set is_feed = values.unique_key | length > 0 %}
    {% for is_wrong, message in [
        (values.columns and not values.row_is,
            'sales_columns needs sales_row_is: "order" if each row is a whole order, "line" if an order can have several rows.'),
        ('discount_rate' in values.columns and 'discount_amount' in values.columns,
            'sales_columns maps both discount_rate and discount_amount. Keep one.'),
        (values.row_is == 'line' and values.columns.get('order_id', '') | lower == 'null',
            'sales_row_is: line counts orders by their id, so sales_columns needs an order_id.'),
        (values.columns.get('amount', '') | lower == 'null',
            'sales_columns needs an amount.'),
        (is_feed != (values.version is not none),
            'A change feed needs both sales_unique_key and sales_version.'),
        (values.is_deleted and not is_feed,
            'sales_is_deleted needs sales_unique_key and sales_version. To leave rows out of a plain lake, use sales_filter.'),
        (values.freeze_before and is_feed,
            'sales_freeze_before cannot be used with a change feed (sales_unique_key): '
            'a new version can move an order out of a frozen day.'),
    ] if is_wrong %}
        {% do sales_lake.refuse(message) %}
    {% endfor %}
    {% do adapter.dispatch('check_engine_settings', 'sales_lake')(values) %}
{% endmacro %}


{% macro check_names(columns, dimensions) %}
    {% set roles = sales_lake.column_roles() %}
    {% for key in columns if key not in roles %}
        {% do sales_lake.refuse(
            'sales_columns has the unknown key ' ~ key ~ '. The keys are ' ~ roles | join(', ')
            ~ '. Further columns go in sales_dimensions.'
        ) %}
    {% endfor %}
    {% set taken = [
        'day', 'category', 'country', 'total_lines', 'gross_revenue', 'discount_amount',
        'returned_amount', 'net_revenue', 'discount_rate_sum', 'avg_discount',
    ] %}
    {% for name in dimensions if name in taken or not modules.re.fullmatch('[^\\W\\d]\\w*', name) %}
        {% do sales_lake.refuse(
            'sales_dimensions cannot have the name "' ~ name ~ '". Use letters, digits and _, and none of '
            ~ taken | join(', ') ~ '.'
        ) %}
    {% endfor %}
    {% if dimensions | length > 32 %}
        {% do sales_lake.refuse('sales_dimensions has ' ~ dimensions | length ~ ' entries. The limit is 32.') %}
    {% endif %}
{% endmacro %}


{% macro duckdb__check_engine_settings(values) %}
    {% do sales_lake.referenced_columns() %}
    {% for name in ('source', 'export', 'iceberg_catalog') if not sales_lake.has_plugin() %}
        {% if values[name] and (name == 'iceberg_catalog' or values[name].startswith('s3://')) %}
            {% do sales_lake.refuse(
                'For this sales_' ~ name
                ~ ', install the Python package and add `plugins: [{module: sales_lake.plugin, alias: '
                'sales_lake}]` to the profile.'
            ) %}
        {% endif %}
    {% endfor %}
    {% if values.iceberg_catalog == 'local' and env_var('SALES_LAKE_IS_STATELESS', '') %}
        {% do sales_lake.refuse(
            'sales_iceberg_catalog: local would vanish with the worker. With --state, name a remote catalog.'
        ) %}
    {% endif %}
    {% set sql %}
        select try(regexp_matches('', pattern)) from unnest([{{ sales_lake.text(values.exclude) }}]) as patterns (pattern)
    {% endset %}
    {% if values.exclude and sales_lake.value_of(sql) is none %}
        {% do sales_lake.refuse('sales_exclude is not a regular expression (RE2): ' ~ values.exclude) %}
    {% endif %}
{% endmacro %}


{% macro check_places() %}
    {% set root, export = sales_lake.lake_root() ~ '/', sales_lake.export_folder() ~ '/' %}
    {% if export.startswith(root) and not modules.re.search('(^|/)[._]', export[root | length:])
        and not sales_lake.setting('exclude') %}
        {% do sales_lake.refuse(
            'The export folder ' ~ export
            ~ ' is inside the lake, where the marts would be read as sales. Point sales_export elsewhere.'
        ) %}
    {% endif %}
    {% if sales_lake.setting('source') is none and target.name != 'ci' %}
        {% for is_at_risk, reason in [
            (target.name == 'prod', 'the prod target builds only real data'),
            (sales_lake.is_package(), 'a package does not fall back on demo data'),
            (sales_lake.setting('export'), 'demo data would overwrite the exports in sales_export'),
            (sales_lake.setting('iceberg_catalog') not in (none, 'local'), 'demo data would be published to sales_iceberg_catalog'),
            (sales_lake.holds_real_data(), 'this database was built from a real lake'),
        ] if is_at_risk %}
            {% do sales_lake.refuse(
                'sales_source is not set, and ' ~ reason ~ '. Set sales_source to your lake, or to "demo" for the demo lake.'
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
