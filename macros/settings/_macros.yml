macros:
  - name: check_settings
    description: Refuses bad, unknown and conflicting settings before any model runs.
  - name: check_names
    description: Refuses unknown keys in `sales_columns`, and unusable names in `sales_dimensions`.
  - name: duckdb__check_engine_settings
    description: Refuses the settings that this engine or profile cannot honour.
  - name: check_places
    description: Refuses exports inside the lake, and demo data where it could overwrite real results.
  - name: setting_definitions
    description: Every setting's kind, default and allowed form.
  - name: is_change_feed
    description: Whether `sales_unique_key` is set.
  - name: column_roles
    description: The keys of `sales_columns`.
  - name: needs_rows
    description: Whether the settings need each row stored, and not only sums.
  - name: needs_sample
    description: Whether a sample must show that the rows are whole orders.
  - name: is_package
    description: Whether Sales Lake runs inside another dbt project.
  - name: is_demo
    description: Whether the source is the demo lake.
  - name: demo_folder
    description: Where the demo lake is, beside the database.
  - name: lake_root
    description: The absolute path or URL of the lake.
  - name: export_folder
    description: The absolute path or URL that gets the exports.
  - name: today
    description: The day on which the run started, in `sales_timezone`.
  - name: summary_window
    description: The first and the last day of `sales_summary`.
  - name: dimension_columns
    description: The columns that carry `sales_dimensions` through the intermediate models.
  - name: row_expressions
    description: Every SQL expression that is evaluated over a file's columns, by its role.
  - name: setting_of_role
    description: The setting from which a role's expression comes, for messages.
  - name: setting
    description: One setting's checked value. The var wins over the environment variable, and that over the default.
    arguments:
      - name: name
        type: string
        description: The name without `sales_`.
  - name: given_setting
    description: A setting as the user gave it, or none.
  - name: parse_setting
    description: Checks a given value against its definition, and converts it to its type.
  - name: split_at_commas
    description: Splits a list of SQL expressions at the commas between them.
  - name: refuse
    description: Stops the build with a message and no traceback.
