-- The host link's version, and the reason that a webhook was disabled.

-- This is not a column of `server`, where an update would be detected as a restore.
create table host_link (version bigint not null);
create unique index on host_link ((true));
insert into host_link values (0);

alter table webhooks add column failure text;
