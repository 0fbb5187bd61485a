package shop;

import org.springframework.stereotype.Service;

@Service
public class OrderService {
    private final OrderMapper mapper;

    public OrderService(OrderMapper mapper) {
        this.mapper = mapper;
    }

    public Order find(long id) {
        return mapper.selectById(id);
    }

    /** Gives the money back, once. */
    public void refund(long id) {
        if (!find(id).status().equals("paid")) {
            throw new IllegalStateException("Order " + id + " has not been paid");
        }
        mapper.updateStatus(id, "refunded");
    }

    public void expireUnpaid() {
        mapper.deleteUnpaid();
    }
}
