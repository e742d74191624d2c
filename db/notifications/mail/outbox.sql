-- Queueing notifications for email.

-- A row commits with its notification, however late, so there is no cursor that could pass it by.
CREATE OR REPLACE FUNCTION fill_mail_outbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO mail_outbox (notification_id, address_id, kind)
    SELECT n.id, a.id, n.kind
    FROM added n JOIN mail_addresses a ON a.user_id = n.user_id AND a.confirmed
    WHERE NOT EXISTS (
        SELECT FROM mail_frequencies f WHERE f.user_id = n.user_id AND f.kind = n.kind AND f.frequency = 'OFF'
    );
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER fill_mail_outbox AFTER INSERT ON notifications REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION fill_mail_outbox();
