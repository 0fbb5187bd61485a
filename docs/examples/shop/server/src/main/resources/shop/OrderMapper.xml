<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="shop.OrderMapper">
  <select id="selectById" resultType="shop.Order">
    SELECT id, status FROM orders WHERE id = #{id}
  </select>
  <update id="updateStatus">
    UPDATE orders SET status = #{status} WHERE id = #{id}
  </update>
  <delete id="deleteUnpaid">
    DELETE FROM orders WHERE status = 'new'
  </delete>
</mapper>
