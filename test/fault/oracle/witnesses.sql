CREATE TABLE public.project_history (LIKE chessboard.projects);
CREATE FUNCTION public.keep_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.project_history SELECT NEW.*;
    RETURN NULL;
END $$;
CREATE TRIGGER keep_history AFTER INSERT OR UPDATE ON chessboard.projects FOR EACH ROW EXECUTE FUNCTION public.keep_history();

CREATE TABLE public.healing AS SELECT true AS repairs;
CREATE TABLE public.regressions (was text, became text);
CREATE FUNCTION public.note_regression() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A repair may undo an edit, or write again what the consumer has just stored.
    IF EXISTS (SELECT FROM public.healing) AND (
        OLD.name = 'Edited by hand' AND to_jsonb(NEW) -> 'replica_version' = to_jsonb(OLD) -> 'replica_version'
        OR to_jsonb(NEW) - 'synced_at' = to_jsonb(OLD) - 'synced_at') THEN
        RETURN NULL;
    END IF;
    INSERT INTO public.regressions VALUES (OLD::text, NEW::text);
    RETURN NULL;
END $$;
CREATE TRIGGER note_regression AFTER UPDATE ON chessboard.handbook_countries FOR EACH ROW
    WHEN (NEW.replica_version <= OLD.replica_version) EXECUTE FUNCTION public.note_regression();
CREATE TRIGGER note_regression AFTER UPDATE ON chessboard.handbook_cities FOR EACH ROW
    WHEN (NEW.replica_version <= OLD.replica_version) EXECUTE FUNCTION public.note_regression();
CREATE TRIGGER note_regression AFTER UPDATE ON chessboard.handbook_currencies FOR EACH ROW
    WHEN (NEW.replica_version <= OLD.replica_version) EXECUTE FUNCTION public.note_regression();
CREATE TRIGGER note_regression AFTER UPDATE ON chessboard.handbook_regions FOR EACH ROW
    WHEN (NEW.last_event_at <= OLD.last_event_at) EXECUTE FUNCTION public.note_regression();
