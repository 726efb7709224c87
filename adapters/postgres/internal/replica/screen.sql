DO $pinsync$
DECLARE
    chunk record;
    one record;
    settled bigint := -1;
    refused json[] := '{}';
    failed_table text;
    failed_constraint text;
    failed_at text;
BEGIN
    -- The best snapshots of a few records are tried together, and one by one only if that fails.
    <<chunks>>
    FOR chunk IN SELECT {arrays} FROM {input} GROUP BY choice / 24 ORDER BY choice / 24 LOOP
        BEGIN
            IF false = ANY(chunk.present) THEN {insert chunk}; END IF;
            IF true = ANY(chunk.present) THEN {update chunk}; END IF;
            CONTINUE;
        EXCEPTION WHEN OTHERS OR assert_failure THEN
            IF left(SQLSTATE, 2) = ANY('{{outages}}') THEN RAISE; END IF;
        END;
        FOR one IN SELECT * FROM {chunk} ORDER BY choice, snapshot LOOP
            CONTINUE WHEN one.choice = settled;
            BEGIN
                IF one.present THEN {update one}; ELSE {insert one}; END IF;
                settled := one.choice;
            EXCEPTION WHEN OTHERS OR assert_failure THEN
                IF left(SQLSTATE, 2) = ANY('{{outages}}') THEN RAISE; END IF;
                GET STACKED DIAGNOSTICS failed_table = TABLE_NAME, failed_constraint = CONSTRAINT_NAME, failed_at = PG_EXCEPTION_CONTEXT;
                refused := array_append(refused, json_build_object(
                    'Choice', one.choice, 'Snapshot', one.snapshot, 'Severity', 'ERROR', 'Code', SQLSTATE, 'Message', SQLERRM,
                    'TableName', failed_table, 'ConstraintName', failed_constraint, 'Where', left(split_part(failed_at, E'\n', 1), 120)));
                -- Saves may be waiting for these rows.
                EXIT chunks WHEN clock_timestamp() > statement_timestamp() + interval '400 ms';
            END;
        END LOOP;
    END LOOP;
    PERFORM set_config('pinsync.refused', array_to_json(refused)::text, true);
END
$pinsync$
