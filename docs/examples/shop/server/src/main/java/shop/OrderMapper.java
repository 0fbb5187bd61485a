package shop;

import org.apache.ibatis.annotations.Mapper;

@Mapper
public interface OrderMapper {
    Order selectById(long id);

    void updateStatus(long id, String status);

    void deleteUnpaid();
}
