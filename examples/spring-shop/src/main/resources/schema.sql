create table if not exists orders (
    id bigint primary key,
    updated_at timestamptz not null,
    first_seen_at timestamptz not null default now(),
    document json not null,
    paid boolean not null default false
);

create table if not exists ledger (
    order_id bigint not null,
    amount_cents bigint not null,
    booked_at timestamptz not null default now()
);

create table if not exists bestsellers (
    title text primary key,
    sold integer not null
);

create table if not exists partners (name text primary key);
