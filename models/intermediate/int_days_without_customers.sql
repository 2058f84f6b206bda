{{ config(materialized='ephemeral') }}

{{ frozen_days_without(['customer_id'] if fields().has_customers else []) }}
