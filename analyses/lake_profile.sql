-- The shape of the lake, from footers alone: small files, row groups and skew.
with row_groups as (
    select distinct
        file_name,
        row_group_id,
        row_group_num_rows as row_count
    from parquet_metadata({{ engine().file_patterns() if execute }})
),

files as (
    select
        size_bytes,
        row_count,
        partition_keys
    from {{ source('state', 'files') }}
    where role = 'sales' and kind = 'data'
),

partitions as (
    select sum(row_count) as row_count
    from files
    group by partition_keys
)

select
    count(*) as files,
    sum(row_count) as total_rows,
    sum(size_bytes) as total_bytes,
    median(size_bytes) as median_file_bytes,
    count(*) filter (where size_bytes < 1000000) as files_under_1_mb,
    (select count(*) from row_groups) as row_groups,
    (select median(row_groups.row_count) from row_groups) as median_row_group_rows,
    (select count(*) from partitions) as partitions,
    (select max(partitions.row_count) / median(partitions.row_count) from partitions) as largest_to_median_partition
from files
