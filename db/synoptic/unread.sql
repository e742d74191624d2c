-- Triggers keep the summary's counts of what is unread, so that rows which go with something else are counted too.

CREATE OR REPLACE FUNCTION count_unread_messages() RETURNS trigger LANGUAGE plpgsql {{BY_INDEX}} AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        UPDATE synoptic s SET new_messages = new_messages + came.n
        FROM (SELECT project_id, user_id, count(*) AS n FROM added WHERE NOT read GROUP BY 1, 2) came
        WHERE s.project_id = came.project_id AND s.user_id = came.user_id;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        UPDATE synoptic s SET new_messages = new_messages - went.n
        FROM (SELECT project_id, user_id, count(*) AS n FROM removed WHERE NOT read GROUP BY 1, 2) went
        WHERE s.project_id = went.project_id AND s.user_id = went.user_id;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER count_insert AFTER INSERT ON message_copies
    REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION count_unread_messages();

CREATE OR REPLACE TRIGGER count_delete AFTER DELETE ON message_copies
    REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION count_unread_messages();

CREATE OR REPLACE TRIGGER count_update AFTER UPDATE ON message_copies
    REFERENCING NEW TABLE AS added OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION count_unread_messages();

CREATE OR REPLACE FUNCTION count_unread_notifications() RETURNS trigger LANGUAGE plpgsql {{BY_INDEX}} AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        UPDATE synoptic s SET new_notifications = new_notifications + came.n
        FROM (SELECT project_id, user_id, count(*) AS n FROM added WHERE NOT read AND NOT withdrawn GROUP BY 1, 2) came
        WHERE s.project_id = came.project_id AND s.user_id = came.user_id;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        UPDATE synoptic s SET new_notifications = new_notifications - went.n
        FROM (SELECT project_id, user_id, count(*) AS n FROM removed WHERE NOT read AND NOT withdrawn GROUP BY 1, 2) went
        WHERE s.project_id = went.project_id AND s.user_id = went.user_id;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER count_insert AFTER INSERT ON notifications
    REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION count_unread_notifications();

CREATE OR REPLACE TRIGGER count_delete AFTER DELETE ON notifications
    REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION count_unread_notifications();

CREATE OR REPLACE TRIGGER count_update AFTER UPDATE ON notifications
    REFERENCING NEW TABLE AS added OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION count_unread_notifications();
