package shop;

import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/orders")
public class OrderController {
    private final OrderService orders;

    public OrderController(OrderService orders) {
        this.orders = orders;
    }

    @GetMapping("/{id}")
    public Order show(@PathVariable long id) {
        return orders.find(id);
    }

    @PostMapping("/{id}/refund")
    public void postRefund(@PathVariable long id) {
        orders.refund(id);
    }
}
