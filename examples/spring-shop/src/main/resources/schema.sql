create table if not exists orders (
    id bigint primary key,
    updated_at timestamptz not null,
    first_seen_at timestamptz not null default now(),
    document json not null
);
