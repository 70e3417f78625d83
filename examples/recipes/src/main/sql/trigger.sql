create function stage_payment() returns trigger language plpgsql as $$
begin
    perform afterword.stage('order.paid', json_build_object('orderId', new.order_id));
    return null;
end $$;

create trigger stage_payment after insert on payment for each row execute function stage_payment();
