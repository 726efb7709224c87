-- The ledger holds entries of several kinds. A column that a kind does not use is zero.
ALTER TABLE {schema}.pinsync_resolved_letters
    ADD COLUMN kind text NOT NULL DEFAULT 'letter',
    ADD COLUMN topic_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    ADD COLUMN record_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    ADD COLUMN record_version bigint NOT NULL DEFAULT 0,
    ADD COLUMN end_offset bigint NOT NULL DEFAULT 0,
    ADD COLUMN closed boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT pinsync_resolved_letters_pkey,
    ADD CONSTRAINT pinsync_resolved_letters_pkey PRIMARY KEY
        (consumer_group, kind, topic, partition, source_offset, source_unix_milli, topic_id, record_id, record_version);

-- A row that is not a letter has its kind as a suffix of the group. A group's own name may
-- end that way too, so the rest of the row must also be one that no letter has.
UPDATE {schema}.pinsync_resolved_letters
SET kind = 'overruled', consumer_group = left(consumer_group, -length('#overruled')), resolution = ''
WHERE kind = 'letter' AND consumer_group LIKE '%#overruled' AND resolution = 'overruled';

UPDATE {schema}.pinsync_resolved_letters
SET kind = 'skip', consumer_group = left(consumer_group, -length('#skipped')), resolution = ''
WHERE kind = 'letter' AND consumer_group LIKE '%#skipped' AND resolution = 'skipped';

UPDATE {schema}.pinsync_resolved_letters
SET kind = 'straggler', consumer_group = left(consumer_group, -length('#waiting')), resolution = '',
    closed = (resolution = 'resolved')
WHERE kind = 'letter' AND consumer_group LIKE '%#waiting' AND resolution IN ('waiting', 'resolved');

-- A correction has its record in place of the topic, and its version in place of the offset.
UPDATE {schema}.pinsync_resolved_letters
SET kind = 'correction', consumer_group = left(consumer_group, -length('#corrections')), resolution = '',
    record_id = topic::uuid, record_version = source_offset, topic = '', source_offset = 0
WHERE kind = 'letter' AND consumer_group LIKE '%#corrections' AND resolution = 'corrected'
    AND topic ~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' AND partition = 0 AND source_unix_milli = 0;

-- A start and a loss have the topic's name, a space and its id.
UPDATE {schema}.pinsync_resolved_letters
SET kind = 'start', consumer_group = left(consumer_group, -length('#starts')), resolution = '',
    topic = left(topic, -37), topic_id = right(topic, 36)::uuid
WHERE kind = 'letter' AND consumer_group LIKE '%#starts' AND resolution = 'started';

UPDATE {schema}.pinsync_resolved_letters
SET kind = 'loss', consumer_group = left(consumer_group, -length('#losses')), resolution = '',
    topic = left(topic, -37), topic_id = right(topic, 36)::uuid,
    end_offset = split_part(resolution, ' ', 3)::bigint, closed = (resolution LIKE 'accepted %')
WHERE kind = 'letter' AND consumer_group LIKE '%#losses' AND resolution ~ '^(lost|accepted) before [0-9]+$';
