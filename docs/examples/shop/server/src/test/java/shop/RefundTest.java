package shop;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.test.web.servlet.MockMvc;

@SpringBootTest
@AutoConfigureMockMvc
class RefundTest {
    @Autowired MockMvc client;

    @Test
    @Sql(statements = "INSERT INTO orders VALUES (7, 'paid')")
    void aPaidOrderIsRefunded() throws Exception {
        client.perform(post("/api/orders/7/refund")).andExpect(status().isOk());
    }
}
