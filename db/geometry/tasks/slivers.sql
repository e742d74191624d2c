-- Which pieces of a clipped grid become one task.

-- `cells` is sorted, and `shares` says how much of each is ground. Each sliver borders the neighbour at the same
-- place, and the pairs come in order of preference. A sliver joins for as long as what it belongs to is too small,
-- so a long thin strip becomes many tasks, and none is left too small unless it borders nothing.
CREATE OR REPLACE FUNCTION join_slivers(
    cells bigint[], shares float8[], slivers bigint[], neighbours bigint[], least_share float8
) RETURNS TABLE (cell bigint, host bigint)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    hosts int[] := ARRAY(SELECT generate_series(1, cardinality(cells)));
    small int;
    other int;
BEGIN
    FOR pair IN 1 .. cardinality(slivers) LOOP
        small := width_bucket(slivers[pair], cells);
        other := width_bucket(neighbours[pair], cells);
        WHILE hosts[small] <> small LOOP
            hosts[small] := hosts[hosts[small]];
            small := hosts[small];
        END LOOP;
        WHILE hosts[other] <> other LOOP
            hosts[other] := hosts[hosts[other]];
            other := hosts[other];
        END LOOP;
        IF small <> other AND shares[small] < least_share THEN
            hosts[small] := other;
            shares[other] := shares[other] + shares[small];
        END IF;
    END LOOP;
    FOR place IN 1 .. cardinality(cells) LOOP
        other := place;
        WHILE hosts[other] <> other LOOP
            hosts[other] := hosts[hosts[other]];
            other := hosts[other];
        END LOOP;
        cell := cells[place];
        host := cells[other];
        RETURN NEXT;
    END LOOP;
END $$;
